import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "@/api";

export const sessionQuery = (id: string) =>
  queryOptions({
    queryKey: ["sessions", id],
    queryFn: () => unwrap(api.GET("/api/v1/sessions/{id}", { params: { path: { id } } })),
  });
