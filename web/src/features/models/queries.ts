import { queryOptions } from "@tanstack/react-query";
import { allPages, api } from "@/api";

export const modelsQuery = queryOptions({
  queryKey: ["models"],
  queryFn: () => allPages((query) => api.GET("/api/v1/models", { params: { query } })),
});

export const providersQuery = queryOptions({
  queryKey: ["providers"],
  queryFn: () => allPages((query) => api.GET("/api/v1/providers", { params: { query } })),
});
