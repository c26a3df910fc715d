import { queryOptions, useQuery } from "@tanstack/react-query";
import { allPages, api, unwrap } from "@/api";

/** A task's own copy is in no list. */
export const workspaceQuery = (id: string) =>
  queryOptions({
    queryKey: ["workspaces", id],
    queryFn: () => unwrap(api.GET("/api/v1/workspaces/{id}", { params: { path: { id } } })),
  });

export const workspacesQuery = queryOptions({
  queryKey: ["workspaces"],
  queryFn: () => allPages((query) => api.GET("/api/v1/workspaces", { params: { query } })),
});

export const useDefaultWorkspace = (projectId: string) =>
  useQuery(workspacesQuery).data?.find(
    ({ project_id, is_default }) => project_id === projectId && is_default,
  );
