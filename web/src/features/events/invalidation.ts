import type { QueryKey } from "@tanstack/react-query";
import { queryClient, type Schemas } from "@/api";
import type { Notice } from "./stream";

/** A run changes its session several times in a moment, and one fetch covers them all. */
const GATHER_MS = 50;
/** These change with every run of every teammate, and cost more to fetch. */
const OVERVIEWS = ["inbox", "board", "schedules", "notifications", "imports", "achievements"];
const GATHER_OVERVIEWS_MS = 300;
const CARDS = [["inbox"], ["board"], ["tasks"]];
/** What runs and teammates change. Not everything: some queries are dear, or reach a service with a rate limit. */
const POLLED = [
  ...OVERVIEWS,
  "sessions",
  "runs",
  "approvals",
  "subagents",
  "tasks",
  "comments",
  "changes",
  "projects",
  "budgets",
];

const STALE_AFTER: Record<Schemas["ChangeKind"], (id: string) => QueryKey[]> = {
  session: (id) => [
    ["sessions", id],
    ["sessions", "list"],
    ["tools", id],
    ["tasks", id],
    ["inbox"],
    ["board"],
  ],
  run: () => [["runs"], ["schedules"], ...CARDS],
  // Joining or leaving one shows or hides all that it owns.
  project: () => [
    ...["projects", "workspaces", "sessions", "profiles", "memories", "skills", "mcp-servers", "budgets"].map(
      (it) => [it],
    ),
    ["schedules"],
    ...CARDS,
  ],
  workspace: () => [["workspaces"]],
  files: (id) => [["files", id]],
  user: () => [["users"], ["projects"], ["inbox"]],
  model: () => [["models"], ["providers"], ["settings"]],
  settings: () => [["settings"], ["tools"], ["commands"]],
  profile: () => [["profiles"], ["sessions"], ["settings"], ["memories"], ["tools"], ["commands"]],
  approval: () => [["approvals"], ...CARDS],
  subagents: (id) => [["subagents", id]],
  memory: () => [["memories"]],
  skill: () => [["skills"], ["commands"]],
  mcp_server: () => [["mcp-servers"], ["tools"], ["commands"], ["plugins"]],
  plugin: () => [["plugins"], ["tools"], ["commands"], ["achievements"], ["audit"]],
  // Another task may be waiting for this one's turn to end.
  task: () => CARDS,
  comments: (id) => [["comments", id], ["inbox"]],
  changes: (id) => [["changes", id], ["tasks", id], ["board"]],
  inbox: () => [["inbox"]],
  budget: () => [["budgets"], ["inbox"]],
  audit: (id) => [["audit", id]],
  schedule: () => [["schedules"]],
  // A schedule's history shows its deliveries.
  notification: () => [["notifications"], ["inbox"], ["schedules"]],
  // Of all the chats that a batch adds to or an undo removes, only one is announced.
  import: () => [["imports"], ["sessions"], ["search"]],
  achievements: () => [["achievements"]],
};

const pending = new Set<string>();

/** Marks as stale whatever a notice may have changed, so that what is on screen is fetched again. */
export function invalidateFor(notice: Notice): void {
  if (notice.isPoll) {
    // A slow fetch is left to finish. The next poll brings what it missed.
    for (const subject of POLLED)
      void queryClient.invalidateQueries({ queryKey: [subject] }, { cancelRefetch: false });
    return;
  }
  // A later server may know kinds that this page does not.
  const keys = notice.type === "resync" ? [[]] : (STALE_AFTER[notice.kind]?.(notice.id) ?? []);
  for (const queryKey of keys) {
    const name = JSON.stringify(queryKey);
    if (pending.has(name)) continue;
    pending.add(name);
    setTimeout(
      () => {
        pending.delete(name);
        invalidate(queryKey);
      },
      OVERVIEWS.includes(String(queryKey[0])) ? GATHER_OVERVIEWS_MS : GATHER_MS,
    );
  }
}

function invalidate(queryKey: QueryKey) {
  // A query's first fetch is never restarted, though its answer may be from before the change. Nor is one that
  // nothing shows just now, or an overview's, which on a slow link would never finish while the team is busy.
  const cancelRefetch = !OVERVIEWS.includes(String(queryKey[0]));
  for (const query of queryClient.getQueryCache().findAll({ queryKey, fetchStatus: "fetching" })) {
    const again = () =>
      queryClient.invalidateQueries({ queryKey: query.queryKey, exact: true }, { cancelRefetch });
    const isRestarted = cancelRefetch && query.state.data !== undefined && query.isActive();
    if (!isRestarted) query.promise?.then(again, () => {});
  }
  void queryClient.invalidateQueries({ queryKey }, { cancelRefetch });
}
