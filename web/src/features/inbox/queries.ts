import { infiniteQueryOptions } from "@tanstack/react-query";
import { api, type Schemas, unwrap } from "@/api";

export type InboxItem = Schemas["InboxItem"];

const PAGE = 20;

/** The count in the navigation and the list on the home page share it. */
export const inboxQuery = infiniteQueryOptions({
  queryKey: ["inbox"],
  queryFn: ({ pageParam: cursor }) =>
    unwrap(api.GET("/api/v1/inbox", { params: { query: { limit: PAGE, cursor } } })),
  initialPageParam: undefined as string | undefined,
  getNextPageParam: (page) => page.next_cursor ?? undefined,
});
