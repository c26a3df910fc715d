import { queryOptions } from "@tanstack/react-query";
import { allPages, api, unwrap } from "@/api";

/** Every profile that this person can see, oldest first. */
export const profilesQuery = queryOptions({
  queryKey: ["profiles"],
  queryFn: () => allPages((query) => api.GET("/api/v1/profiles", { params: { query } })),
});

export const toolsetsQuery = queryOptions({
  queryKey: ["toolsets"],
  queryFn: async () => (await unwrap(api.GET("/api/v1/toolsets"))).items,
});
