import { api } from "@/api";

const PAUSE_MS = 3000;
const ANSWER_TIMEOUT_MS = 10_000;

/** Calls `refresh` every few seconds while the tab is in view. Returns a function that stops it. */
export function startPolling(refresh: () => void): () => void {
  let isStopped = false;
  let pause: ReturnType<typeof setTimeout> | undefined;
  async function poll() {
    const isDue = !document.hidden && (await isReachable());
    if (isStopped) return;
    pause = setTimeout(poll, PAUSE_MS);
    if (isDue) refresh();
  }
  void poll();
  return () => {
    isStopped = true;
    clearTimeout(pause);
  };
}

/** Asked first, since fetches that fail would put errors in place of what is shown. */
function isReachable(): Promise<boolean> {
  return api.GET("/api/v1/me", { signal: AbortSignal.timeout(ANSWER_TIMEOUT_MS) }).then(
    () => true,
    () => false,
  );
}
