import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "@/api";

export const secretsQuery = (id: string) =>
  queryOptions({
    queryKey: ["workspaces", id, "secrets"],
    queryFn: async () =>
      (await unwrap(api.GET("/api/v1/workspaces/{id}/secrets", { params: { path: { id } } }))).items,
  });

export const webSearchQuery = queryOptions({
  queryKey: ["settings", "web-search"],
  queryFn: () => unwrap(api.GET("/api/v1/team/web-search")),
});
