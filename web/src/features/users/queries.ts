import { queryOptions } from "@tanstack/react-query";
import { allPages, api, type Schemas, unwrap } from "@/api";

/** With those who are disabled or removed, whose names are still on what they wrote. A picker needs `isActive`. */
export const usersQuery = queryOptions({
  queryKey: ["users"],
  queryFn: () =>
    allPages((query) => api.GET("/api/v1/users", { params: { query: { ...query, with_removed: true } } })),
});

export const meQuery = queryOptions({
  queryKey: ["users", "me"],
  queryFn: () => unwrap(api.GET("/api/v1/me")),
});

export const isActive = ({ status }: Pick<Schemas["User"], "status">) => status === "active";
