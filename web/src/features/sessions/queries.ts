import { infiniteQueryOptions, queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "@/api";
import type { ChatFilter } from "./filter";

export const sessionQuery = (id: string) =>
  queryOptions({
    queryKey: ["sessions", id],
    queryFn: () => unwrap(api.GET("/api/v1/sessions/{id}", { params: { path: { id } } })),
  });

/** Pins are asked for apart, since they stay on top however old they are. */
export const sessionListQuery = ({ project, tag, archived, kind }: ChatFilter, pinned = false) => {
  const query = {
    project_id: project,
    tag,
    kind,
    ...(archived && { archived: "true" as const }),
    ...(pinned && { pinned, limit: 200 }),
  };
  return infiniteQueryOptions({
    queryKey: ["sessions", "list", query],
    queryFn: ({ pageParam: cursor }) =>
      unwrap(api.GET("/api/v1/sessions", { params: { query: { ...query, cursor } } })),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next_cursor ?? undefined,
  });
};
