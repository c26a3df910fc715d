import { useSearchParams } from "wouter";
import type { Schemas } from "@/api";
import { routeOf } from "@/features/files/paths";
import { memoryHref } from "@/features/memory/queries";
import { hrefOf as profileHref } from "@/features/profiles/wording";
import type { Subject } from "./queries";
import { CATEGORIES, keysOf, SCOPES, SEVERITIES } from "./wording";

type Change = Partial<Record<"scope" | "severity" | "category" | "dismissed" | "page", string>>;

/** What the address chooses. What it says wrongly is passed over. */
export function useView() {
  const [params, setParams] = useSearchParams();
  return {
    scope: keysOf(SCOPES).find((it) => it === params.get("scope")),
    severity: keysOf(SEVERITIES).find((it) => it === params.get("severity")),
    category: keysOf(CATEGORIES).find((it) => it === params.get("category")),
    withDismissed: params.get("dismissed") === "shown",
    page: Math.max(1, Math.floor(Number(params.get("page"))) || 1),
    /** An empty value is taken out. Any change but the page's leads back to the first page. */
    change(change: Change) {
      const all = Object.entries({ ...Object.fromEntries(params), page: "", ...change });
      setParams(all.filter(([, value]) => value));
    },
  };
}

/** Where a passage is edited. */
export function editHref({ kind, id, path, line }: Schemas["Location"], subject: Subject): string {
  switch (kind) {
    case "file":
      return `${routeOf(subject.workspaceId, path)}&line=${line}`;
    case "skill": {
      // Its path is skills/<name>/<file>.
      const file = path.split("/").slice(2).join("/");
      return `/skills/${id}?${new URLSearchParams({ file, line: String(line) })}`;
    }
    case "memory":
      return memoryHref({ owner: subject.ownerId, profile: subject.profileId, edit: id ?? "" });
    case "persona":
      return `${profileHref({ id: id ?? subject.profileId })}&line=${line}`;
    case "settings":
      return profileHref({ id: id ?? subject.profileId });
  }
}
