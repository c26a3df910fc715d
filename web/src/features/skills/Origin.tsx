import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import type { Schemas } from "@/api";
import { ManagedBy } from "@/features/plugins/notices";
import { hrefOf } from "@/features/registry/queries";
import shared from "@/features/scopes/scopes.module.css";
import { teamSettingsQuery } from "@/features/settings/queries";

type SkillOrigin = Schemas["SkillOrigin"];

/** Where a skill that was not written here came from. */
export function Origin({ origin }: { origin: SkillOrigin }) {
  if (origin.kind === "plugin") return <ManagedBy name={origin.source} />;
  return (
    <div className={shared.meta}>
      {origin.kind === "upload" ? `Imported from ${origin.source}` : <Listed origin={origin} />}
    </div>
  );
}

function Listed({ origin: { source, owner, slug, version } }: { origin: SkillOrigin }) {
  // In another registry the same name may be someone else's skill.
  const isCurrent = useQuery(teamSettingsQuery).data?.skill_registry_url === source;
  const name = `${owner}/${slug}`;
  return (
    <>
      Version {version} of {isCurrent && slug ? <Link href={hrefOf({ slug, owner })}>{name}</Link> : name},
      from {source}
    </>
  );
}
