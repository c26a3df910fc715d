import { keepPreviousData, queryOptions } from "@tanstack/react-query";
import { api, type Schemas, unwrap } from "@/api";
import type { View } from "./view";

export type Badge = Schemas["Achievement"];
export type Tier = Schemas["Tier"];

/** No event says that a chat named as evidence was renamed or deleted, so each visit asks again. */
const EACH_VISIT = { refetchOnMount: "always" } as const;

export const badgesQuery = ({ state, category, sort, order }: View) =>
  queryOptions({
    queryKey: ["achievements", "list", state, category, sort, order],
    queryFn: () =>
      unwrap(
        api.GET("/api/v1/achievements", { params: { query: { state, category, sort_by: sort, order } } }),
      ),
    placeholderData: keepPreviousData,
    ...EACH_VISIT,
  });

export const summaryQuery = queryOptions({
  queryKey: ["achievements", "summary"],
  queryFn: () => unwrap(api.GET("/api/v1/achievements/summary")),
  ...EACH_VISIT,
});

export const scanQuery = queryOptions({
  queryKey: ["achievements", "scan"],
  queryFn: () => unwrap(api.GET("/api/v1/achievements/scan-status")),
  ...EACH_VISIT,
});
