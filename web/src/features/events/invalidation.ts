import type { QueryKey } from "@tanstack/react-query";
import { queryClient, type Schemas } from "@/api";
import type { Notice } from "./stream";

/** A run changes its session several times in a moment, and one fetch covers them all. */
const GATHER_MS = 50;

const STALE_AFTER: Record<Schemas["ChangeKind"], (id: string) => QueryKey[]> = {
  session: (id) => [
    ["sessions", id],
    ["sessions", "list"],
    ["tools", id],
  ],
  run: () => [["runs"]],
  // Joining or leaving one shows or hides all that it owns.
  project: () =>
    ["projects", "workspaces", "sessions", "profiles", "memories", "skills", "mcp-servers"].map((it) => [it]),
  workspace: () => [["workspaces"]],
  files: (id) => [["files", id]],
  user: () => [["users"]],
  model: () => [["models"], ["providers"], ["settings"]],
  settings: () => [["settings"], ["tools"], ["commands"]],
  profile: () => [["profiles"], ["sessions"], ["settings"], ["memories"], ["tools"], ["commands"]],
  approval: () => [["approvals"]],
  subagents: (id) => [["subagents", id]],
  memory: () => [["memories"]],
  skill: () => [["skills"], ["commands"]],
  mcp_server: () => [["mcp-servers"], ["tools"], ["commands"]],
};

const pending = new Map<string, QueryKey>();

/** Marks as stale whatever a notice may have changed, so that what is on screen is fetched again. */
export function invalidateFor(notice: Notice): void {
  // A later server may know kinds that this page does not.
  const keys = notice.type === "resync" ? [[]] : (STALE_AFTER[notice.kind]?.(notice.id) ?? []);
  if (pending.size === 0) setTimeout(flush, GATHER_MS);
  for (const key of keys) pending.set(JSON.stringify(key), key);
}

function flush() {
  for (const queryKey of pending.values()) {
    // A query's first fetch is never restarted, though its answer may be from before the change.
    for (const query of queryClient.getQueryCache().findAll({ queryKey, fetchStatus: "fetching" })) {
      const again = () => queryClient.invalidateQueries({ queryKey: query.queryKey, exact: true });
      if (query.state.data === undefined) query.promise?.then(again, () => {});
    }
    void queryClient.invalidateQueries({ queryKey });
  }
  pending.clear();
}
