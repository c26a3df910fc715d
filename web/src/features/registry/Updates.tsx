import { useQuery } from "@tanstack/react-query";
import { CircleCheck, Pencil } from "lucide-react";
import type { Schemas } from "@/api";
import { showPlan } from "@/features/plans/PlanDialog";
import { ByOwner, OwnedRow } from "@/features/scopes/ByOwner";
import { update } from "@/features/skills/changes";
import { hrefOf } from "@/features/skills/queries";
import { Button, Chip, EmptyState, Stack } from "@/ui";
import { FormError, Loaded } from "@/ui/forms";
import { updatesQuery } from "./queries";

export function Updates({ address, skills }: { address: string; skills: Schemas["Skill"][] }) {
  const installed = skills.filter(({ origin }) => origin?.kind === "registry" && origin.source === address);
  const updates = useQuery(updatesQuery(address, installed));
  if (installed.length === 0) {
    return (
      <EmptyState title="No skill has come from this registry">
        Their new versions will be listed here.
      </EmptyState>
    );
  }
  const again = (
    <Button busy={updates.isFetching} onClick={() => updates.refetch()}>
      Check again
    </Button>
  );
  return (
    <Loaded query={updates}>
      {(found) => (
        <Stack>
          <FormError error={updates.error} />
          {found.length === 0 ? (
            <EmptyState icon={CircleCheck} title="Everything is up to date" action={again} />
          ) : (
            <ByOwner
              items={found.map((it) => ({ ...it, name: it.skill.name, scope: it.skill.scope }))}
              heading="h2"
            >
              {(item, owner) => <UpdateRow key={item.skill.id} item={item} canWrite={owner.canWrite} />}
            </ByOwner>
          )}
        </Stack>
      )}
    </Loaded>
  );
}

function UpdateRow({ item, canWrite }: { item: Schemas["SkillUpdate"]; canWrite: boolean }) {
  const { skill, latest_version: latest, has_local_edits, error } = item;
  const installed = `Version ${skill.origin?.version} is installed`;
  return (
    <OwnedRow
      href={hrefOf(skill.id)}
      name={skill.name}
      chips={
        has_local_edits && (
          <Chip tone="warn" icon={Pencil}>
            Edited here
          </Chip>
        )
      }
      description={[error, latest && `Version ${latest} is available.`].filter(Boolean).join(" ")}
      meta={latest && has_local_edits ? `${installed}. Updating replaces the edits.` : installed}
      menu={
        canWrite &&
        latest && (
          <Button aria-label={`Update ${skill.name}`} onClick={() => showPlan(update(skill, latest))}>
            Update
          </Button>
        )
      }
    />
  );
}
