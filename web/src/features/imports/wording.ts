import type { Schemas } from "@/api";
import { formatCount, formatNumber } from "@/lib/format";
import type { Import, Item } from "./queries";

export type Counts = Schemas["ItemCounts"];
type Tally = Exclude<keyof Counts, "kind">;

export const COMMAND = "stoa import ~/.hermes";

export const KIND_NAMES: Record<Item["kind"], [one: string, many: string]> = {
  conversation: ["chat", "chats"],
  task: ["task", "tasks"],
  profile: ["profile", "profiles"],
  memory: ["memory", "memories"],
  skill: ["skill", "skills"],
  schedule: ["schedule", "schedules"],
  model: ["model", "models"],
  mcp_server: ["MCP server", "MCP servers"],
  achievement: ["set of badge dates", "badge dates"],
  other: ["other thing", "other things"],
};

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export const sumOf = ({ counts }: Pick<Import, "counts">, tally: Tally) =>
  counts.reduce((sum, each) => sum + each[tally], 0);

export const isUnderWay = ({ status }: Import) => ["open", "queued", "running", "undoing"].includes(status);

/** "12 new · 3 already here". */
export function describeCounts({ imported, updated, unchanged }: Counts): string {
  const parts: [number, string][] = [
    [imported, "new"],
    [updated, "updated"],
    [unchanged, "already here"],
  ];
  return parts.flatMap(([count, words]) => (count > 0 ? `${formatNumber(count)} ${words}` : [])).join(" · ");
}

/** "12 chats, 3 memories and 1 skill": what is new or updated. Empty if nothing is. */
export function describeArrivals({ counts }: Pick<Import, "counts">): string {
  const parts = counts.flatMap(({ kind, imported, updated }) => {
    if (imported + updated === 0) return [];
    return kind === "achievement"
      ? KIND_NAMES[kind][1]
      : formatCount(imported + updated, ...KIND_NAMES[kind]);
  });
  return new Intl.ListFormat("en-GB").format(parts);
}
