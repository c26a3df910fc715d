import { queryOptions } from "@tanstack/react-query";
import { allPages, api, type Schemas } from "@/api";

export type Memory = Schemas["Memory"];

/** Whose memory, of which profile. */
export interface Place {
  scope_id: string;
  profile_id: string;
}

/** What is empty is left out, and means one's own and the default profile. `edit` opens that memory. */
export function memoryHref(params: {
  owner?: string;
  profile?: string;
  show?: string;
  edit?: string;
}): string {
  const query = new URLSearchParams(Object.entries(params).filter(([, value]) => value)).toString();
  return query ? `/memory?${query}` : "/memory";
}

/** All that is remembered, wherever this person can see it. Each list is capped, so it is not much. */
export const memoriesQuery = queryOptions({
  queryKey: ["memories"],
  queryFn: () => allPages((query) => api.GET("/api/v1/memories", { params: { query } })),
});

export const removedQuery = (place: Place) =>
  queryOptions({
    queryKey: ["memories", "removed", place],
    queryFn: () =>
      allPages((page) =>
        api.GET("/api/v1/memories", { params: { query: { ...page, ...place, removed: true } } }),
      ),
  });

export const historyQuery = (id: string) =>
  queryOptions({
    queryKey: ["memories", id, "history"],
    queryFn: () =>
      allPages((query) => api.GET("/api/v1/memories/{id}/history", { params: { path: { id }, query } })),
  });
