import { describe, expect, it } from "vitest";
import { rowsOf, turnsOf } from "../transcript/rows";
import { type Action, type ChatState, EMPTY, type Message, type Run, reduce } from "./reducer";
import { currentLive, viewOf } from "./view";

const run_id = "run";
const usage = {
  input_tokens: 9,
  output_tokens: 1,
  cache_read_tokens: 0,
  cache_write_tokens: 0,
  cost: null,
  estimated: false,
};

function message(number: number, role: Message["role"], text: string, more: Partial<Message> = {}): Message {
  const flags = { incomplete: false, replaced: false, summary: false };
  const nothing = {
    author_id: null,
    reasoning: null,
    tool: null,
    tool_call_id: null,
    attachments: [],
    tool_calls: [],
  };
  return {
    id: `m${number}`,
    number,
    role,
    text,
    run_id,
    created_at: "2026-01-01T10:00:00Z",
    ...flags,
    ...nothing,
    ...more,
  };
}

const page = (items: Message[], next_cursor: string | null = null) => ({
  items,
  next_cursor,
  newer_cursor: null,
  runs: [],
});
const newest = (items: Message[], heardThrough = 0, cursor: string | null = null): Action => ({
  type: "newest",
  page: page(items, cursor),
  heardThrough,
});
const stored = (it: Message): Action => ({ type: "message", run_id, message: it });
const words = (text: string): Action => ({ type: "text_delta", run_id, text });
const stateAfter = (...actions: Action[]) => actions.reduce(reduce, EMPTY);

/** The transcript, a word or two for each row. */
function read(state: ChatState): string[] {
  const view = viewOf(state, state.live?.runId);
  const turns = turnsOf(view.messages);
  const rows = turns.flatMap((turn, index) => {
    const next = turns[index + 1]?.[0];
    const isActive = !next && view.activeRunId !== undefined;
    return rowsOf(turn, { runs: view.runs, next, isActive, live: currentLive(state.live, view) });
  });
  return rows.map((row) =>
    row.kind === "text" ? row.text : row.kind === "request" ? row.message.text : row.kind,
  );
}

const call = { id: "call", name: "terminal", arguments: "{}" };
const asked = message(1, "user", "Go");
const began = message(2, "assistant", "Looking", { tool_calls: [call] });
const result = message(3, "tool", "ok", { tool_call_id: "call" });
const answered = message(4, "assistant", "All done");
const EVENTS: Action[] = [
  stored(asked),
  words("Looking"),
  stored(began),
  stored(result),
  words("All"),
  words(" done"),
  stored(answered),
  { type: "done", run_id, status: "succeeded", usage },
];

describe("a chat", () => {
  it("ends the same whenever its page was read and whenever that arrives", () => {
    const all = [asked, began, result, answered];
    for (let held = 0; held <= all.length; held += 1) {
      for (let at = 0; at <= EVENTS.length; at += 1) {
        const state = stateAfter(...EVENTS.slice(0, at), newest(all.slice(0, held)), ...EVENTS.slice(at));
        expect(read(state)).toEqual(["Go", "Looking", "steps", "All done", "ending"]);
      }
    }
  });

  it("does not say again what a page has, while events are replayed", () => {
    const state = stateAfter(newest([asked, began, result]), stored(asked), words("Looking"));
    expect(read(state)).toEqual(["Go", "Looking", "steps"]);
  });

  it("drops a reply that is asked for again, and takes a snapshot's", () => {
    const reset: Action = { type: "step_reset", run_id, reason: "retry", detail: "Overloaded" };
    const state = stateAfter(stored(asked), words("Lost"), reset);
    expect([read(state), state.live?.setback]).toEqual([["Go", "working"], "Overloaded"]);
    const snapshot = { type: "snapshot", status: "running", partial: "All", partial_reasoning: "" } as const;
    const caughtUp = reduce(state, { ...snapshot, run_id, messages: [asked, began, result] });
    expect(read(reduce(caughtUp, words(" d")))).toEqual(["Go", "Looking", "steps", "All d", "working"]);
  });

  it("goes on speaking when a queued run is cancelled", () => {
    const queued = { id: "queued", status: "queued", queued_text: "Later" } as Run;
    const state = stateAfter({ type: "unfinished", runs: [queued] }, stored(asked), words("Look"));
    expect(viewOf(state, run_id).queue).toEqual([queued]);
    const cancelled = reduce(state, { type: "done", run_id: queued.id, status: "cancelled", usage });
    expect([viewOf(cancelled, run_id).queue, cancelled.live?.text]).toEqual([[], "Look"]);
  });

  it("loses what a retry or a clearing removed, and keeps what came before", () => {
    const held = stateAfter(newest([asked, began, result, answered], 0, "older"));
    const again = message(5, "user", "Again");
    const retried = reduce(held, newest([result, again], 4, "other"));
    expect([retried.stored, retried.olderCursor]).toEqual([[asked, began, result, again], "older"]);
    expect(read(stateAfter(...EVENTS, newest([], 4)))).toEqual([]);
  });

  it("leaves no gap when it is open in the middle", () => {
    const state = stateAfter(
      { type: "around", page: { ...page([asked]), newer_cursor: "newer" } },
      stored(answered),
    );
    expect(viewOf(state, run_id).messages).toEqual([asked]);
  });
});
