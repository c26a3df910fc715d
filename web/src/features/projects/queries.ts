import { queryOptions } from "@tanstack/react-query";
import { allPages, api } from "@/api";

export const projectsQuery = queryOptions({
  queryKey: ["projects"],
  queryFn: () => allPages((query) => api.GET("/api/v1/projects", { params: { query } })),
});
