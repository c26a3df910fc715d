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

/** What the agent said of the last files that it changed, rather than its answer to a later "Thanks". */
export function overallSummary(turns: Turn[]): string | undefined {
  const changed = turns.findLastIndex(({ hasChanges }) => hasChanges);
  // A turn that broke off is summed up by the one that carried on.
  return (changed < 0 ? turns.at(-1) : turns.slice(changed).find(({ summary }) => summary))?.summary;
}

/** What began the latest work: a request that only sends a failed or stopped turn on did not. */
export function latestRequest(turns: Turn[]): string | undefined {
  const begins = (turn: Turn, index: number) => turn.request && (turns[index - 1]?.hasSucceeded ?? true);
  return turns.findLast(begins)?.request;
}
