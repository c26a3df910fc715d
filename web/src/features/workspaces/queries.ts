import { queryOptions } from "@tanstack/react-query";
import { allPages, api } from "@/api";

export const workspacesQuery = queryOptions({
  queryKey: ["workspaces"],
  queryFn: () => allPages((query) => api.GET("/api/v1/workspaces", { params: { query } })),
});
