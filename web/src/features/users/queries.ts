import { queryOptions } from "@tanstack/react-query";
import { allPages, api, unwrap } from "@/api";

export const usersQuery = queryOptions({
  queryKey: ["users"],
  queryFn: () => allPages((query) => api.GET("/api/v1/users", { params: { query } })),
});

export const meQuery = queryOptions({
  queryKey: ["users", "me"],
  queryFn: () => unwrap(api.GET("/api/v1/me")),
});
