import { infiniteQueryOptions, queryOptions } from "@tanstack/react-query";
import { api, queryClient, type Schemas, unwrap } from "@/api";

export type Notification = Schemas["Notification"];
export type Delivery = Schemas["Delivery"];

const PAGE = 30;
const RECENT_DELIVERIES = 10;

export const notificationsQuery = (onlyUnread: boolean) =>
  infiniteQueryOptions({
    queryKey: ["notifications", { onlyUnread }],
    queryFn: ({ pageParam: cursor }) =>
      unwrap(
        api.GET("/api/v1/notifications", {
          params: { query: { unread: onlyUnread || undefined, limit: PAGE, cursor } },
        }),
      ),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next_cursor ?? undefined,
  });

/** Among the settings, since whether there is mail changes with the team's. */
export const choicesQuery = queryOptions({
  queryKey: ["settings", "notifications"],
  queryFn: () => unwrap(api.GET("/api/v1/me/notifications")),
});

export const devicesQuery = queryOptions({
  queryKey: ["devices"],
  queryFn: async () => (await unwrap(api.GET("/api/v1/me/push-subscriptions"))).items,
  // No event tells of another device's sign-out.
  staleTime: 0,
});

export const webhooksQuery = queryOptions({
  queryKey: ["webhooks"],
  queryFn: async () => (await unwrap(api.GET("/api/v1/me/webhooks"))).items,
  staleTime: 0,
});

export const deliveriesQuery = queryOptions({
  queryKey: ["notifications", "deliveries"],
  queryFn: async () =>
    (await unwrap(api.GET("/api/v1/me/deliveries", { params: { query: { limit: RECENT_DELIVERIES } } })))
      .items,
});

/** A path that began with two slashes would name another site. */
export const routeOf = ({ path }: Pick<Notification, "path">) => `/${path.replace(/^[/\\]+/, "")}`;

/** Without ids, all of them. */
export async function markRead(ids?: string[]): Promise<void> {
  await api.POST("/api/v1/notifications/read", { body: { ids } });
  await Promise.all(
    ["notifications", "inbox"].map((it) => queryClient.invalidateQueries({ queryKey: [it] })),
  );
}
