import { ApiError, type Schemas } from "@/api";
import { desktop } from "@/features/desktop/shell";
import { createStore } from "@/lib/store";
import { readStream } from "./connection";
import { startPolling } from "./polling";

/** A `resync` with `isPoll` is the page's own, made every few seconds while the stream is interrupted. */
export type Notice = Schemas["Notice"] & { isPoll?: boolean };
type RunEvent = Schemas["RunEventData"];

const PAUSES_MS = [250, 1000, 2000, 5000];
/** Browsers allow six connections to a host over HTTP/1.1, so a tab that nobody looks at gives its own up. */
const HIDDEN_GRACE_MS = 30_000;
const UNNOTICED_BREAK_MS = 2000;
const ECHO_MS = 2000;

/** Whether the stream is open, and so whether what is shown is current. */
export const isLive = createStore(false);
/** Whether it has been down, in plain view, for long enough to say so. */
export const isInterrupted = createStore(false);
/** Whether the browser has no network either. Short of that, a request may well work without the stream. */
export const isOffline = createStore(false);

interface Focus {
  sessionId: string;
  onEvent(event: RunEvent): void;
  lastEventId?: string;
  /** What has arrived for a chat whose screen is still loading. */
  early?: RunEvent[];
}

const listeners = new Set<(notice: Notice) => void>();
const echoes = new Set<{ kind: string; id: string }>();
let focus: Focus | undefined;
let isStarted = false;
let current: AbortController | undefined;
/** Stays open until `current` is, so that switching chats misses no change and needs no resync. */
let outgoing: AbortController | undefined;
let breakTimer: ReturnType<typeof setTimeout> | undefined;
let stopPolling: (() => void) | undefined;

function setLive(live: boolean) {
  isLive.set(live);
  if (live || !isStarted || document.hidden) {
    clearTimeout(breakTimer);
    breakTimer = undefined;
    setInterrupted(false);
  } else if (isInterrupted.get()) isOffline.set(!navigator.onLine);
  else breakTimer ??= setTimeout(() => setInterrupted(true), UNNOTICED_BREAK_MS);
}

function setInterrupted(interrupted: boolean) {
  isInterrupted.set(interrupted);
  isOffline.set(interrupted && !navigator.onLine);
  stopPolling?.();
  // A proxy that buffers the stream lets other requests through.
  stopPolling = interrupted ? startPolling(() => announce({ type: "resync", isPoll: true })) : undefined;
}

function announce(notice: Notice) {
  for (const listener of listeners) listener(notice);
}

/** `change` and `resync` events. Returns a function that stops them. */
export function onNotice(listener: (notice: Notice) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/**
 * Makes a change whose effect the caller shows by itself, and drops one notice of it. If that was another
 * change's, this one's comes later and stands in for it.
 */
export async function withoutEcho(kind: Schemas["ChangeKind"], id: string, change: () => Promise<unknown>) {
  const echo = { kind, id };
  echoes.add(echo);
  try {
    await change();
    setTimeout(() => echoes.delete(echo), ECHO_MS);
  } catch (error) {
    if (!echoes.delete(echo)) announce({ type: "resync" });
    throw error;
  }
}

/** Call it before `startStream`, so that a page that loads at a chat needs one connection and not two. */
export function expectSession(sessionId: string): void {
  const early: RunEvent[] = [];
  focus = { sessionId, early, onEvent: (event) => early.push(event) };
}

/** One session's run events, each once, from the start of its unfinished run. Returns a function that stops them. */
export function followSession(sessionId: string, onEvent: (event: RunEvent) => void): () => void {
  const expected = focus?.early && focus.sessionId === sessionId ? focus : undefined;
  const mine: Focus = expected ?? { sessionId, onEvent };
  focus = mine;
  if (expected) {
    for (const event of expected.early ?? []) onEvent(event);
    expected.early = undefined;
    expected.onEvent = onEvent;
  } else connect({ overlap: true });
  return () => {
    // The connection stays as it is: most often another chat is about to be followed.
    if (focus === mine) focus = undefined;
  };
}

/** Keeps the stream open until the returned function is called. */
export function startStream(): () => void {
  const ended = new AbortController();
  let hiding: ReturnType<typeof setTimeout> | undefined;
  let hiddenSince = 0;
  const reconnect = () => connect({ overlap: false });
  const onVisibility = () => {
    clearTimeout(hiding);
    if (document.hidden) {
      hiddenSince = Date.now();
      // The desktop app's tray and notifications live on it.
      if (!desktop) hiding = setTimeout(disconnect, HIDDEN_GRACE_MS);
    } else if (!isLive.get() || Date.now() - hiddenSince > 1000) reconnect();
  };
  document.addEventListener("visibilitychange", onVisibility, { signal: ended.signal });
  addEventListener("online", reconnect, { signal: ended.signal });
  addEventListener("offline", reconnect, { signal: ended.signal });
  addEventListener("pageshow", (event) => event.persisted && reconnect(), { signal: ended.signal });
  isStarted = true;
  reconnect();
  return () => {
    isStarted = false;
    ended.abort();
    clearTimeout(hiding);
    disconnect();
  };
}

function disconnect() {
  current?.abort();
  outgoing?.abort();
  current = outgoing = undefined;
  setLive(false);
}

function connect({ overlap }: { overlap: boolean }) {
  if (!isStarted) return;
  if (!overlap || !isLive.get()) disconnect();
  if (outgoing) current?.abort();
  else outgoing = current;
  current = new AbortController();
  void keepOpen(current);
}

async function keepOpen(mine: AbortController) {
  let followed = focus;
  for (let failures = 0; current === mine; failures += 1) {
    if (followed !== focus) followed = undefined;
    const onEvent = (event: Schemas["EventData"], id: string | undefined) => {
      failures = 0;
      if (!mine.signal.aborted) deliver(event, id, mine, followed);
    };
    try {
      await readStream({
        sessionId: followed?.sessionId,
        lastEventId: followed?.lastEventId,
        signal: mine.signal,
        onEvent,
      });
    } catch (error) {
      // The chat is gone, or no longer shared. The rest of the tab still needs its changes.
      if (error instanceof ApiError && error.status === 404) followed = undefined;
    }
    if (outgoing === mine) outgoing = undefined;
    if (current !== mine) return;
    outgoing?.abort();
    outgoing = undefined;
    setLive(false);
    await new Promise((wake) => setTimeout(wake, PAUSES_MS[failures] ?? PAUSES_MS.at(-1)));
  }
}

function deliver(
  event: Schemas["EventData"],
  id: string | undefined,
  via: AbortController,
  followed?: Focus,
) {
  if ("run_id" in event) {
    if (!followed || followed !== focus) return;
    if (id) followed.lastEventId = id;
    return followed.onEvent(event);
  }
  if (event.type === "resync" && via === current) {
    const hasMissedNothing = outgoing !== undefined;
    outgoing?.abort();
    outgoing = undefined;
    setLive(true);
    if (hasMissedNothing) return;
  }
  for (const echo of echoes)
    if (event.type === "change" && echo.kind === event.kind && echo.id === event.id)
      return void echoes.delete(echo);
  announce(event);
}
