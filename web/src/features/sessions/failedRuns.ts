import { type InfiniteData, matchQuery, type Query } from "@tanstack/react-query";
import { ApiError, api, queryClient, type Schemas, unwrap } from "@/api";
import { isLive, onNotice } from "@/features/events/stream";
import { meQuery } from "@/features/users/queries";
import { readStored, writeStored } from "@/lib/storage";
import { createStore } from "@/lib/store";
import { sessionListQuery, sessionQuery } from "./queries";

const RECENT_MS = 72 * 60 * 60 * 1000;
const MAX_REMEMBERED = 200;
const LISTS = { queryKey: ["sessions", "list"] };

export type FailedRun = Pick<Schemas["Run"], "id" | "session_id">;

/** One's own runs that failed out of sight, the latest last, and one for each chat. */
export const failedRuns = createStore<FailedRun[]>([]);

/** Asked about again after a gap in the stream, such as a sleeping phone leaves. */
const unfinished = new Set<string>();
/** Other people's runs and those that have ended, which need no more requests. */
const settled = new Set<string>();

const myId = () => queryClient.getQueryData(meQuery.queryKey)?.id;
const isList = (value: unknown): value is unknown[] => Array.isArray(value);
/** Failures that were viewed, dismissed or someone else's. A reload does not bring them back. */
const readPassed = () => readStored(`failures:${myId()}`, isList) ?? [];
const pass = (id: string) => writeStored(`failures:${myId()}`, [...readPassed(), id].slice(-MAX_REMEMBERED));

export function dismissFailures(sessionId: string): void {
  const run = failedRuns.get().find((it) => it.session_id === sessionId);
  if (!run) return;
  pass(run.id);
  failedRuns.set(failedRuns.get().filter((it) => it !== run));
}

function raise(run: FailedRun) {
  settled.add(run.id);
  dismissFailures(run.session_id);
  failedRuns.set([...failedRuns.get(), run]);
}

/** A slash command's failure is its answer, a subagent's is for its parent, and a schedule's is a notification. */
async function isNews({ error_code, session_id }: Schemas["Run"]): Promise<boolean> {
  if (error_code === "skipped" || error_code === "command_failed") return false;
  const { parent_id, schedule_id } = await queryClient.ensureQueryData(sessionQuery(session_id));
  return !parent_id && !schedule_id;
}

async function check(id: string) {
  if (settled.has(id)) return;
  unfinished.add(id);
  try {
    const run = await unwrap(api.GET("/api/v1/runs/{id}", { params: { path: { id } } }));
    const isMine = run.user_id === myId();
    if (isMine && !run.finished_at) return;
    if (run.status === "failed" && !settled.has(id)) {
      if (!isMine || !(await isNews(run))) pass(id);
      else if (!settled.has(id)) raise(run);
    }
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 404)) return;
  }
  unfinished.delete(id);
  settled.add(id);
}

/** Finds the failures that no event told of, in a list of chats that was fetched anyway. */
function lookThrough(list: Query) {
  const pages = (list.state.data as InfiniteData<Schemas["Page_Session"]> | undefined)?.pages ?? [];
  const passed = readPassed();
  for (const session of pages.flatMap(({ items }) => items).reverse()) {
    const id = session.failed_run_id;
    if (!id || session.parent_id || settled.has(id) || passed.includes(id)) continue;
    if (Date.now() - Date.parse(session.updated_at) > RECENT_MS) continue;
    // The list says neither whose run it was nor why it failed.
    void check(id);
  }
}

let hasHadGap = false;
isLive.subscribe(() => {
  hasHadGap ||= !isLive.get();
});

function catchUp() {
  for (const id of unfinished) void check(id);
  // A phone shows no list beside a chat, so nothing else would fetch one.
  const chats = sessionListQuery({});
  const isShown = queryClient.getQueryCache().find({ queryKey: chats.queryKey })?.isActive();
  if (hasHadGap && !isShown) void queryClient.prefetchInfiniteQuery({ ...chats, staleTime: 0 });
}

/** Returns a function that stops watching. */
export function watchRuns(): () => void {
  const cache = queryClient.getQueryCache();
  for (const list of cache.findAll(LISTS)) lookThrough(list);
  const stopLooking = cache.subscribe((event) => {
    const hasArrived = event.type === "updated" && event.action.type === "success";
    if (hasArrived && matchQuery(LISTS, event.query)) lookThrough(event.query);
  });
  const stopListening = onNotice((notice) => {
    if (notice.type === "resync") catchUp();
    else if (notice.kind === "run") void check(notice.id);
  });
  return () => {
    stopLooking();
    stopListening();
  };
}
