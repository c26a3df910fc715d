import type { ChatView } from "@/features/chat/state/view";

/** What one run was asked, and the last that it said. */
export interface Turn {
  runId: string;
  /** Missing if no person asked for it, as in a goal's later turns. */
  request?: string;
  summary?: string;
  hasSucceeded: boolean;
  hasChanges: boolean;
}

/** Oldest first, as far as the chat is loaded. */
export function turnsIn({ messages, runs }: Pick<ChatView, "messages" | "runs">): Turn[] {
  const turns = new Map<string, Turn>();
  for (const { run_id: runId, role, origin, text, tool_calls } of messages) {
    if (!runId) continue;
    const { status, changes } = runs[runId] ?? {};
    const turn = turns.get(runId) ?? {
      runId,
      hasSucceeded: status === "succeeded",
      hasChanges: Boolean(changes?.files),
    };
    turns.set(runId, turn);
    if (role === "user" && !origin) turn.request ??= text;
    if (role === "assistant" && tool_calls.length === 0 && text.trim()) turn.summary = text;
  }
  return [...turns.values()];
}

/** What began the latest work: a request that only sends a failed or stopped turn on did not. */
export function latestRequest(turns: Turn[]): string | undefined {
  const begins = (turn: Turn, index: number) => turn.request && (turns[index - 1]?.hasSucceeded ?? true);
  return turns.findLast(begins)?.request;
}
