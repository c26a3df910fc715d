import { queryOptions } from "@tanstack/react-query";
import { allPages, api } from "@/api";

export const projectsQuery = queryOptions({
  queryKey: ["projects"],
  queryFn: () => allPages((query) => api.GET("/api/v1/projects", { params: { query } })),
});

export const membersQuery = (id: string) =>
  queryOptions({
    queryKey: ["projects", id, "members"],
    queryFn: () =>
      allPages((query) => api.GET("/api/v1/projects/{id}/members", { params: { path: { id }, query } })),
  });
