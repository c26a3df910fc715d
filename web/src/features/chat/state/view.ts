import { useMemo } from "react";
import { type ChatState, type Live, lastNumber, type Message, type Run } from "./reducer";
import type { Settled } from "./useSettled";

/** A chat as it is shown: what pages and events said, joined. */
export interface ChatView {
  messages: Message[];
  runs: Record<string, Partial<Run>>;
  /** The run that the agent is working on. */
  activeRunId: string | undefined;
  /** Messages that wait for their turn. */
  queue: Run[];
}

const isOver = (run?: Partial<Run>) => ["succeeded", "failed", "cancelled"].includes(run?.status ?? "");

type Sources = Pick<ChatState, "stored" | "heard" | "newerCursor" | "runs" | "unfinished" | "endings">;

export function viewOf(state: Sources, liveRunId: string | undefined): ChatView {
  const { stored, heard, newerCursor, unfinished, endings } = state;
  const messages = newerCursor
    ? stored
    : [...stored, ...heard.filter((it) => it.number > lastNumber(stored))];
  const runs: ChatView["runs"] = { ...state.runs };
  for (const run of unfinished) if (!isOver(runs[run.id])) runs[run.id] = run;
  for (const [id, ending] of Object.entries(endings)) runs[id] = { ...runs[id], ...ending };

  const open = unfinished.filter((run) => !isOver(runs[run.id]));
  const hasBegun = (run: Run) =>
    run.queued_text === null || run.id === liveRunId || run.id === messages.at(-1)?.run_id;
  return {
    messages,
    runs,
    activeRunId: liveRunId && !isOver(runs[liveRunId]) ? liveRunId : open.find(hasBegun)?.id,
    queue: open.filter((run) => !hasBegun(run)),
  };
}

/** The live part, unless a page has overtaken it, as when a run's events are being replayed after a reload. */
export function currentLive(live: Live | undefined, view: ChatView): Live | undefined {
  if (!live || live.runId !== view.activeRunId) return undefined;
  return live.after === lastNumber(view.messages) ? live : undefined;
}

/** The same object for as long as only words arrive. */
export function useView({ stored, heard, newerCursor, runs, unfinished, endings, live }: Settled): ChatView {
  const liveRunId = live?.runId;
  return useMemo(
    () => viewOf({ stored, heard, newerCursor, runs, unfinished, endings }, liveRunId),
    [stored, heard, newerCursor, runs, unfinished, endings, liveRunId],
  );
}
