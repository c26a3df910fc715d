import type { Schemas } from "@/api";

export type Message = Schemas["Message"];
export type Run = Schemas["Run"];
export type Page = Schemas["MessagePage"];

/** What the run under way has sent since its last stored message. */
export interface Live {
  runId: string;
  /** The number of the last message that its events told of. */
  after: number;
  text: string;
  reasoning: string;
  /** The output so far of each call that has started, by its id. */
  outputs: Record<string, string>;
  /** Why the reply is being asked for again. */
  setback?: string;
}

export interface ChatState {
  isLoaded: boolean;
  /** An unbroken stretch of the conversation, from pages. */
  stored: Message[];
  olderCursor: string | null;
  newerCursor: string | null;
  /** Messages from events, which no page has confirmed yet. */
  heard: Message[];
  runs: Record<string, Run>;
  /** The run under way and those behind it, oldest first. */
  unfinished: Run[];
  /** How runs ended, by their events. An answer that was on its way meanwhile cannot undo it. */
  endings: Record<string, Partial<Run>>;
  live?: Live;
}

export type Action =
  | Schemas["RunEventData"]
  /** `heardThrough` is the highest number known when it was asked for: up to there, what it lacks is gone. */
  | { type: "newest"; page: Page; heardThrough: number }
  | { type: "around" | "older" | "newer"; page: Page }
  | { type: "unfinished"; runs: Run[] }
  | { type: "unfollowed" };

export const EMPTY: ChatState = {
  isLoaded: false,
  stored: [],
  olderCursor: null,
  newerCursor: null,
  heard: [],
  runs: {},
  unfinished: [],
  endings: {},
};

export const lastNumber = (messages: Message[]) => messages.at(-1)?.number ?? 0;

/** A retry removes all from some message on. So if a page's first message is held, all before it still stand. */
export const joins = (page: Page, stored: Message[]) => stored.some(({ id }) => id === page.items[0]?.id);

/** The one way in which a chat changes, whether it is watched live, reloaded or caught up with. */
export function reduce(state: ChatState, action: Action): ChatState {
  if ("run_id" in action) return hear(state, action);
  if (action.type === "unfollowed") return { ...state, live: undefined };
  if (action.type === "unfinished") return { ...state, unfinished: action.runs };

  const { items, runs, next_cursor: olderCursor, newer_cursor: newerCursor } = action.page;
  const known = { ...state.runs, ...Object.fromEntries(runs.map((run) => [run.id, run])) };
  const next = { ...state, isLoaded: true, runs: known };
  switch (action.type) {
    case "older":
      return { ...next, stored: [...items, ...state.stored], olderCursor };
    case "newer":
      return { ...next, stored: [...state.stored, ...items], newerCursor };
    case "around":
      return { ...next, stored: items, olderCursor, newerCursor };
    case "newest": {
      const first = items[0]?.number ?? 0;
      const kept = joins(action.page, state.stored) ? state.stored.filter((it) => it.number < first) : [];
      return {
        ...next,
        stored: [...kept, ...items],
        olderCursor: kept.length > 0 ? state.olderCursor : olderCursor,
        newerCursor: null,
        heard: state.heard.filter((it) => it.number > Math.max(action.heardThrough, lastNumber(items))),
      };
    }
  }
}

function hear(state: ChatState, event: Schemas["RunEventData"]): ChatState {
  const runId = event.run_id;
  const blank: Live = { runId, after: 0, text: "", reasoning: "", outputs: {} };
  const live = state.live?.runId === runId ? state.live : blank;
  const going = (change: Partial<Live>) => ({ ...state, live: { ...live, setback: undefined, ...change } });
  const ended = (ending: Partial<Run>) => ({
    ...state,
    endings: { ...state.endings, [runId]: { ...state.endings[runId], ...ending } },
  });

  switch (event.type) {
    case "text_delta":
      return going({ text: live.text + event.text });
    case "thinking_delta":
      return going({ reasoning: live.reasoning + event.text });
    case "tool_progress": {
      if (event.phase !== "started" && event.phase !== "output") return state;
      const output = event.phase === "output" ? (live.outputs[event.tool_call_id] ?? "") + event.output : "";
      return going({ outputs: { ...live.outputs, [event.tool_call_id]: output } });
    }
    case "step_reset": {
      const setback = event.reason === "retry" ? (event.detail ?? "The model did not answer.") : undefined;
      return going({ text: "", reasoning: "", setback });
    }
    case "message": {
      const { message } = event;
      const outputs = message.role === "tool" ? live.outputs : {};
      return { ...going({ ...blank, after: message.number, outputs }), heard: add(state.heard, [message]) };
    }
    case "snapshot": {
      const { messages, partial: text, partial_reasoning: reasoning } = event;
      return {
        ...going({ after: lastNumber(messages), text, reasoning }),
        heard: add(state.heard, messages),
      };
    }
    case "error":
      return ended({ error: event.message, error_code: event.code });
    case "done":
      // A queued run can end while another is speaking.
      return {
        ...ended({ status: event.status, usage: event.usage }),
        live: state.live?.runId === runId ? undefined : state.live,
      };
    default:
      return state;
  }
}

function add(heard: Message[], messages: Message[]): Message[] {
  const byNumber = new Map([...heard, ...messages].map((message) => [message.number, message]));
  return [...byNumber.values()].filter((it) => !it.replaced).sort((a, b) => a.number - b.number);
}
