import { ApiError, api, queryClient, type Schemas, unwrap } from "@/api";
import { onNotice } from "@/features/events/stream";
import { meQuery } from "@/features/users/queries";
import { createStore } from "@/lib/store";

type Run = Schemas["Run"];

/** One's own runs that failed out of sight, the latest last, and one for each chat. */
export const failedRuns = createStore<Run[]>([]);

/** Asked about again after a gap in the stream, such as a sleeping phone leaves. */
const unfinished = new Set<string>();
/** Other people's runs and those that have ended, which need no more requests. */
const settled = new Set<string>();

export function dismissFailures(sessionId: string): void {
  const others = failedRuns.get().filter((run) => run.session_id !== sessionId);
  if (others.length < failedRuns.get().length) failedRuns.set(others);
}

async function check(id: string) {
  if (settled.has(id)) return;
  unfinished.add(id);
  try {
    const run = await unwrap(api.GET("/api/v1/runs/{id}", { params: { path: { id } } }));
    const isMine = run.user_id === queryClient.getQueryData(meQuery.queryKey)?.id;
    if (settled.has(id) || (isMine && !run.finished_at)) return;
    if (isMine && run.status === "failed") {
      dismissFailures(run.session_id);
      failedRuns.set([...failedRuns.get(), run]);
    }
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 404)) return;
  }
  unfinished.delete(id);
  settled.add(id);
}

/** Returns a function that stops watching. */
export function watchRuns(): () => void {
  return onNotice((notice) => {
    if (notice.type === "resync") for (const id of unfinished) void check(id);
    else if (notice.kind === "run") void check(notice.id);
  });
}
