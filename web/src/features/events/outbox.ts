import { ApiError, api, messageOf, queryClient, type Schemas, unwrap } from "@/api";
import { meQuery } from "@/features/users/queries";
import { newId } from "@/lib/ids";
import { readStored, writeStored } from "@/lib/storage";
import { createStore } from "@/lib/store";
import { isLive } from "./stream";

/** Among the drafts, so that signing out removes it. */
const STORAGE_KEY = "draft:outbox";
const ANSWER_TIMEOUT_MS = 20_000;
const PAUSES_MS = [1000, 2000, 5000];

export interface Outgoing {
  /** Its Idempotency-Key: however often and from whichever tab it is sent, it starts one run. */
  key: string;
  userId: string;
  sessionId: string;
  text: string;
  attachments: Schemas["Attachment"][];
  steers: boolean;
  /** The number of the last message that its sender had seen. */
  after: number;
  /** An attempt got no answer. It is sent again without being asked. */
  isDelayed?: boolean;
  /** An attempt has left without a verdict. Written anew, it would have another key and might run twice. */
  mayHaveArrived?: boolean;
  /** Why the server refused it. It then waits for its sender. */
  refusal?: string;
  /** Set once it is accepted. It then stays only in memory, until the chat shows it. */
  runId?: string;
}

const isList = (value: unknown): value is Outgoing[] =>
  Array.isArray(value) && value.every((it) => typeof it?.text === "string" && Array.isArray(it.attachments));
const readKept = () => readStored(STORAGE_KEY, isList) ?? [];

/** Messages on their way to the server, oldest first. They outlast a reload. */
export const outbox = createStore<Outgoing[]>(readKept());

let isSending = false;
let failures = 0;
let pause: ReturnType<typeof setTimeout> | undefined;

/** Storage is changed by itself and not overwritten, since other tabs have their messages there too. */
function change(edit: (list: Outgoing[]) => Outgoing[]) {
  const kept = edit(readKept()).filter((it) => !it.runId);
  writeStored(STORAGE_KEY, kept.length > 0 ? kept : undefined);
  outbox.set(edit(outbox.get()));
}

const amend = (key: string, patch: Partial<Outgoing>) =>
  change((list) => list.map((it) => (it.key === key ? { ...it, ...patch } : it)));

export function post(message: Omit<Outgoing, "key">): void {
  const entry = { ...message, key: newId(), isDelayed: nextWaiting()?.isDelayed };
  change((list) => [...list, entry]);
  void sendWaiting();
}

export function discard(key: string): void {
  change((list) => list.filter((it) => it.key !== key));
}

export function sendAgain(key: string): void {
  amend(key, { refusal: undefined });
  void sendWaiting();
}

function nextWaiting(): Outgoing | undefined {
  const userId = queryClient.getQueryData(meQuery.queryKey)?.id;
  return outbox.get().find((it) => it.userId === userId && !it.runId && !it.refusal);
}

/** One at a time, so that they arrive in the order written. */
async function sendWaiting() {
  if (isSending) return;
  isSending = true;
  clearTimeout(pause);
  for (let next = nextWaiting(); next; next = nextWaiting()) {
    failures = (await attempt(next)) ? 0 : failures + 1;
    if (failures === 0) continue;
    change((list) => list.map((it) => ({ ...it, isDelayed: true })));
    pause = setTimeout(sendWaiting, PAUSES_MS[failures - 1] ?? PAUSES_MS.at(-1));
    break;
  }
  isSending = false;
}

/** Whether the server gave its verdict. */
async function attempt({ key, sessionId, text, attachments, steers }: Outgoing): Promise<boolean> {
  // Left untried, it can still be taken back. A server on this computer is live without a network.
  if (!navigator.onLine && !isLive.get()) return false;
  amend(key, { mayHaveArrived: true });
  try {
    const sent = await unwrap(
      api.POST("/api/v1/sessions/{id}/messages", {
        params: { path: { id: sessionId }, header: { "Idempotency-Key": key } },
        body: { text, steers, attachment_ids: attachments.map(({ id }) => id) },
        signal: AbortSignal.timeout(ANSWER_TIMEOUT_MS),
      }),
    );
    amend(key, { runId: sent.run_id });
  } catch (error) {
    if (!(error instanceof ApiError) || error.status === 401) return false;
    // A fault in a server that is otherwise well may never pass, and would hold up every later message.
    if (error.isTemporary && !(error.status === 500 && isLive.get())) return false;
    amend(key, { refusal: messageOf(error), mayHaveArrived: false });
  }
  return true;
}

isLive.subscribe(() => isLive.get() && void sendWaiting());

// What another tab has sent or discarded must not be sent from here, nor what it has tried be taken back.
addEventListener("storage", ({ key, oldValue, newValue }) => {
  if (!key?.endsWith(STORAGE_KEY)) return;
  const hasLeft = (it: Outgoing) => oldValue?.includes(it.key) && !newValue?.includes(it.key);
  const tried = new Set(readKept().flatMap((it) => (it.mayHaveArrived ? [it.key] : [])));
  const staying = outbox.get().filter((it) => !hasLeft(it));
  outbox.set(staying.map((it) => (tried.has(it.key) ? { ...it, mayHaveArrived: true } : it)));
});
