// All that the first load holds of notifications.
import { useInfiniteQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { useLocation } from "wouter";
import { desktop } from "@/features/desktop/shell";
import { onNotice } from "@/features/events/stream";
import { inboxQuery } from "@/features/inbox/queries";
import { createStore, useStore } from "@/lib/store";
import { NavCount } from "@/shell";

export const useUnreadCount = () => useInfiniteQuery(inboxQuery).data?.pages[0]?.unread_notifications ?? 0;

export function UnreadCount() {
  return <NavCount count={useUnreadCount()} meaning="unread" />;
}

/** A bar below the header of every page, for as long as the offer of push is open. */
export const offer = createStore<ReactNode>(null);

export const OfferBar = () => useStore(offer);

/** Announces new notifications, and opens the one that was pressed outside the app. */
export function Arrivals() {
  const [, navigate] = useLocation();
  useEffect(() => {
    // Without the toast there is still the badge.
    const load = () => import("./arrivals").catch(() => {});
    const onMessage = async ({ data }: MessageEvent) => (await load())?.open(data, navigate);
    navigator.serviceWorker?.addEventListener("message", onMessage);
    const stop = onNotice(async (notice) => {
      if (notice.type === "change" && notice.kind === "notification")
        (await load())?.hear(notice.id, navigate);
    });
    const joined = desktop && import("@/features/desktop/bridge").then((it) => it.join(navigate));
    return () => {
      stop();
      joined?.then((part) => part());
      navigator.serviceWorker?.removeEventListener("message", onMessage);
    };
  }, [navigate]);
  return null;
}
