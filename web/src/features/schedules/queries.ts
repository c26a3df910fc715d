import { infiniteQueryOptions, keepPreviousData, queryOptions } from "@tanstack/react-query";
import { allPages, api, queryClient, type Schemas, unwrap } from "@/api";

export type Schedule = Schemas["Schedule"];
export type Firing = Schemas["Firing"];

const FIRINGS_PAGE = 20;
const HEARTBEAT_MS = 30_000;

export const hrefOf = (id: string, runId?: string) => `/schedules/${id}${runId ? `/runs/${runId}` : ""}`;

/** Every schedule that this person can see. */
export const schedulesQuery = queryOptions({
  queryKey: ["schedules", "list"],
  queryFn: () => allPages((query) => api.GET("/api/v1/schedules", { params: { query } })),
});

export const scheduleQuery = (id: string) =>
  queryOptions({
    queryKey: ["schedules", id],
    queryFn: () => unwrap(api.GET("/api/v1/schedules/{id}", { params: { path: { id } } })),
  });

export const firingsQuery = (id: string) =>
  infiniteQueryOptions({
    queryKey: ["schedules", id, "firings"],
    queryFn: ({ pageParam: cursor }) =>
      unwrap(
        api.GET("/api/v1/schedules/{id}/runs", {
          params: { path: { id }, query: { limit: FIRINGS_PAGE, cursor } },
        }),
      ),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next_cursor ?? undefined,
  });

/** Apart from `runs`, which every event fetches again: only what never changes is read from it. */
export const runQuery = (id: string) =>
  queryOptions({
    queryKey: ["schedule-runs", id],
    queryFn: () => unwrap(api.GET("/api/v1/runs/{id}", { params: { path: { id } } })),
    select: ({ session_id }) => ({ session_id }),
  });

export const previewQuery = (schedule: string, timezone: string) =>
  queryOptions({
    queryKey: ["schedule-preview", schedule, timezone],
    queryFn: ({ signal }) =>
      unwrap(api.GET("/api/v1/schedules/preview", { params: { query: { schedule, timezone } }, signal })),
    placeholderData: keepPreviousData,
    // "In 2 hours" means another time whenever it is asked.
    gcTime: 0,
  });

export const heartbeatQuery = queryOptions({
  queryKey: ["heartbeat"],
  queryFn: () => unwrap(api.GET("/api/v1/schedules/heartbeat")),
  // A worker that has stopped sends no event.
  staleTime: 0,
  refetchInterval: HEARTBEAT_MS,
});

/** Shows what a change answered, without waiting for a fetch. */
export function remember(schedule: Schedule): Schedule {
  queryClient.setQueryData(scheduleQuery(schedule.id).queryKey, schedule);
  return schedule;
}

export const refreshSchedules = () => queryClient.invalidateQueries({ queryKey: ["schedules"] });
