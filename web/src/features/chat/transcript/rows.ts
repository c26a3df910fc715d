import type { Schemas } from "@/api";
import type { Live, Message, Run } from "../state/reducer";
import type { ChatView } from "../state/view";
import { markMended } from "./mended";

export interface Thought {
  kind: "thought";
  key: string;
  text: string;
  isLive: boolean;
}

export interface Call {
  kind: "call";
  key: string;
  name: string;
  /** Missing while the page that has it is not loaded. */
  call?: Schemas["ToolCall"];
  result?: Message;
  /** Set once it has started, until its result is stored. */
  liveOutput?: string;
  /** When the model asked for it, or the call before it ended. */
  since: string;
  runId: string | null;
  /** A person made it, by a command or with Run. */
  isByPerson?: boolean;
  /** Its run is parked for an approval or a question. */
  isHeld?: boolean;
  /** An earlier call of the same reply has no result yet. */
  isLater?: boolean;
  /** It failed, and the same call succeeded later in its turn. */
  isMended?: boolean;
}

export type Step = Thought | Call;

export interface Ending {
  kind: "ending";
  /** Missing if it cannot be sent again. */
  request: Message | undefined;
  /** The turn's last message, which a fork copies up to. */
  lastMessage: Message;
  answer: string;
  diffs: string[];
  memories: number;
  wasInterrupted: boolean;
  /** Only on a run's last turn: steering gives one run several. */
  run: Partial<Run> | undefined;
  isLatest: boolean;
}

type Content =
  | { kind: "request"; message: Message; isCommand: boolean }
  | { kind: "system"; message: Message }
  | { kind: "comment"; comment: Schemas["Comment"] }
  | { kind: "text"; text: string; isLive: boolean }
  | { kind: "steps"; steps: Step[]; isLive: boolean }
  | { kind: "working"; setback: string | undefined; isStopping: boolean }
  | Ending;

/** One block of the transcript. It covers the messages numbered from `first` to `last`. */
export type Row = Content & { key: string; first: number; last: number };

/** All rows are made anew whenever a message or a run changes, though few of them differ. */
export function isSameRow(a: Row, b: Row): boolean {
  const [these, those] = [Object.values(a).flat(), Object.values(b).flat()];
  return these.length === those.length && these.every((value, index) => value === those[index]);
}

/** The line that a command such as `/compact` or `/clear` leaves. */
export const isCommandNote = ({ role, author_id }: Message) => role === "system" && author_id !== null;

/** The server names such a call after its run. */
const isByPerson = ({ run_id }: Message, call: Schemas["ToolCall"]) =>
  call.id === `call_${run_id?.replaceAll("-", "")}`;

/** Whether a turn began with a skill or a tool's name. Sent again, that would be mere words to the model. */
export const isCommandTurn = (turn: Message[]) =>
  turn.some((it) => it.origin === "skill" || it.tool_calls.some((call) => isByPerson(it, call)));

/** The result of a call for which its run was parked. */
export const endsWait = ({ tool }: Message) =>
  Boolean(tool?.verdict) || tool?.outcome === "denied" || tool?.name === "delegate_task";

const savesMemory = ({ tool, text }: Message) => tool?.name === "memory" && /^(Saved|Replaced)\./.test(text);

/** A person's message with all that follows it, up to the next. */
export function turnsOf(messages: Message[]): Message[][] {
  const turns: Message[][] = [];
  for (const [index, message] of messages.entries()) {
    const opens = message.role === "user" && message.origin !== "skill" && message.origin !== "plugin";
    // An imported summary between two turns is no part of the reply before it.
    const standsApart = message.summary && !message.run_id && messages[index + 1]?.role === "user";
    if (opens || standsApart || isCommandNote(message) || turns.length === 0) turns.push([]);
    turns.at(-1)?.push(message);
  }
  return turns;
}

interface Surroundings {
  runs: ChatView["runs"];
  /** From all turns, since steering spreads one run over several. */
  waits?: Message[];
  /** The first message of the next turn. */
  next?: Message;
  isLatest?: boolean;
  isActive?: boolean;
  live?: Live;
}

export function rowsOf(
  turn: Message[],
  { runs, waits = [], next, isLatest = false, isActive, live }: Surroundings,
): Row[] {
  const rows: Row[] = [];
  const lastMessage = turn.at(-1);
  if (!lastMessage) return rows;
  const add = (number: number, content: Content) =>
    rows.push({ ...content, key: `${content.kind}-${number}`, first: number, last: number });
  function addStep(number: number, step: Step) {
    const group = rows.at(-1);
    if (group?.kind !== "steps") return add(number, { kind: "steps", steps: [step], isLive: false });
    group.steps.push(step);
    group.last = number;
  }
  function addReply(number: number, reasoning: string | null, text: string, isLive: boolean) {
    const key = `thought-${number}`;
    if (reasoning?.trim())
      addStep(number, { kind: "thought", key, text: reasoning, isLive: isLive && !text });
    if (text.trim()) add(number, { kind: "text", text, isLive });
  }

  const failure = runs[lastMessage.run_id ?? ""]?.error_code;
  const isCommand = isCommandTurn(turn) || failure === "skipped" || failure === "command_failed";
  const calls: Call[] = [];
  let unanswered: Call[] = [];
  for (const message of turn) {
    const { number, created_at: since, run_id: runId } = message;
    if (message.summary || message.origin || message.role === "system")
      add(number, { kind: "system", message });
    else if (message.role === "user") add(number, { kind: "request", message, isCommand });
    else if (message.role === "assistant") {
      // What a skipped command leaves is for the model. Its ending tells people.
      if (failure !== "skipped") addReply(number, message.reasoning, message.text, false);
      unanswered = message.tool_calls.map((call, index) => {
        const key = `call-${number}-${index}`;
        return {
          kind: "call",
          key,
          name: call.name,
          call,
          since,
          runId,
          isByPerson: isByPerson(message, call),
        };
      });
      for (const call of unanswered) addStep(number, call);
      calls.push(...unanswered);
    } else {
      const asked = unanswered.find(({ call }) => call?.id === message.tool_call_id);
      unanswered = unanswered.filter((call) => call !== asked);
      for (const call of unanswered) call.since = since;
      const name = message.tool?.name ?? "a tool";
      if (asked) asked.result = message;
      else addStep(number, { kind: "call", key: `result-${number}`, name, result: message, since, runId });
    }
  }
  markMended(calls);

  const run =
    lastMessage.run_id && lastMessage.run_id !== next?.run_id ? runs[lastMessage.run_id] : undefined;
  if (isActive) {
    for (const call of unanswered) {
      call.liveOutput = live?.outputs[call.call?.id ?? ""];
      call.isHeld = run?.waits_for === "approval" || run?.waits_for === "question";
      call.isLater = call !== unanswered[0];
    }
    // It has the number that it will be stored under, so the finished reply keeps its elements.
    if (live) addReply(lastMessage.number + 1, live.reasoning, live.text, true);
    const tail = rows.at(-1);
    if (tail?.kind === "steps") tail.isLive = true;
    const isStopping = run?.cancel_requested ?? false;
    if (tail?.kind !== "steps" || isStopping || live?.setback)
      add(lastMessage.number + 1, { kind: "working", setback: live?.setback, isStopping });
    return rows;
  }

  const [first] = turn;
  const request = first?.role === "user" && !first.origin && !first.summary && !isCommand ? first : undefined;
  const answer = rows.flatMap((row) => (row.kind === "text" ? [row.text] : [])).join("\n\n");
  // A skill is not among the workspace's files.
  const diffs = turn.flatMap(({ tool }) => (tool?.name !== "skill_manage" && tool?.diff) || []);
  const memories = turn.filter(savesMemory).length;
  // A worker also takes a run up anew after each wait, and to stop one that is waiting.
  const resumptions =
    waits.filter(({ run_id }) => run_id === lastMessage.run_id).length +
    (run?.status === "cancelled" ? 1 : 0);
  // If its start is on a page that is not loaded, so may some of its waits be.
  const wasInterrupted = turn[0]?.role === "user" && (run?.attempt ?? 0) > 1 + resumptions;
  const isSteered = next !== undefined && next.run_id !== null && next.run_id === lastMessage.run_id;
  if (isSteered ? diffs.length + memories > 0 : run || answer || diffs.length > 0)
    add(lastMessage.number, {
      kind: "ending",
      request,
      lastMessage,
      answer,
      diffs,
      memories,
      wasInterrupted,
      run,
      isLatest,
    });
  return rows;
}
