import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "@/api";

export const mySettingsQuery = queryOptions({
  queryKey: ["settings", "mine"],
  queryFn: () => unwrap(api.GET("/api/v1/me/settings")),
});

export const teamSettingsQuery = queryOptions({
  queryKey: ["settings", "team"],
  queryFn: () => unwrap(api.GET("/api/v1/team/settings")),
});
