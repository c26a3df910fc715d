import { createParser } from "eventsource-parser";
import { apiFetch, type Schemas } from "@/api";
import { appUrl } from "@/lib/urls";

/** The server's heartbeat comes at least every ten seconds. A phone that slept gets no error, only silence. */
const MAX_SILENCE_MS = 25_000;

export interface Connection {
  sessionId: string | undefined;
  lastEventId: string | undefined;
  signal: AbortSignal;
  onEvent(event: Schemas["EventData"], id: string | undefined): void;
}

/** Reads the tab's stream until it ends, breaks, falls silent or is aborted. */
export async function readStream({ sessionId, lastEventId, signal, onEvent }: Connection): Promise<void> {
  const abort = new AbortController();
  const stop = () => abort.abort();
  signal.addEventListener("abort", stop);
  let watchdog = setTimeout(stop, MAX_SILENCE_MS);
  try {
    const url = appUrl(`api/v1/events${sessionId ? `?session_id=${encodeURIComponent(sessionId)}` : ""}`);
    const headers: HeadersInit = lastEventId ? { "last-event-id": lastEventId } : {};
    const response = await apiFetch(new Request(url, { headers, signal: abort.signal, cache: "no-store" }));
    const parser = createParser({ onEvent: ({ data, id }) => onEvent(JSON.parse(data), id) });
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
      clearTimeout(watchdog);
      watchdog = setTimeout(stop, MAX_SILENCE_MS);
      parser.feed(chunk.value);
    }
  } finally {
    clearTimeout(watchdog);
    signal.removeEventListener("abort", stop);
    stop();
  }
}
