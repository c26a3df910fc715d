import type { Schemas } from "@/api";
import { formatCost, formatCount, formatTokens } from "@/lib/format";

/** "Turn 3 of 20 · $0.12", and why it stands so, the weightiest reason first. */
export function describeGoal(goal: Schemas["Goal"]): { progress: string; why: string[] } {
  const { status, turns_used, max_turns, cost, tokens, last_verdict, last_reason, paused_reason } = goal;
  const state = {
    active: `Turn ${turns_used + 1} of ${max_turns}`,
    paused: "Paused",
    done: `Done in ${formatCount(turns_used, "turn")}`,
  }[status];
  const spent = cost ? formatCost(cost) : tokens > 0 && `${formatTokens(tokens)} tokens`;
  const verdict = last_verdict && `Judged ${last_verdict === "done" ? "done" : "not done"}`;
  return {
    progress: spent ? `${state} · ${spent}` : state,
    why: [
      status === "paused" && paused_reason,
      verdict && (last_reason ? `${verdict}: ${last_reason}` : verdict),
    ].filter((line): line is string => Boolean(line)),
  };
}
