import { useEffect, useSyncExternalStore } from "react";
import { api, queryClient } from "@/api";
import { withoutEcho } from "@/features/events/stream";
import { createStore, useStore } from "@/lib/store";
import { attempt } from "@/shell";
import { showChange } from "./changes";
import { sessionQuery } from "./queries";
import type { Session } from "./titles";

/** The chat that was last marked as unread. If it is open, it stays unread until it is opened again. */
export const keptUnread = createStore<string | undefined>(undefined);

/** The chat on screen, under whichever route. */
export const shownChat = createStore<string | undefined>(undefined);

export function toggleUnread({ id, unread }: Session): Promise<void> {
  const request = { params: { path: { id } } };
  keptUnread.set(unread ? undefined : id);
  return attempt(`The chat was not marked as ${unread ? "read" : "unread"}.`, async () => {
    if (unread) await api.PUT("/api/v1/sessions/{id}/read", request);
    else await api.DELETE("/api/v1/sessions/{id}/read", request);
    showChange(id, { unread: !unread });
  });
}

/** Every reply ends with this, so what it changes is patched in place and not fetched again. */
async function markRead(id: string, updatedAt: string) {
  await withoutEcho("session", id, () => api.PUT("/api/v1/sessions/{id}/read", { params: { path: { id } } }));
  const sessions = { queryKey: ["sessions"] };
  // Answers that are on their way may still call it unread.
  const fetching = queryClient.getQueryCache().findAll({ ...sessions, fetchStatus: "fetching" });
  await Promise.allSettled(fetching.map(({ promise }) => promise));
  const isCurrent = queryClient.getQueryData(sessionQuery(id).queryKey)?.updated_at === updatedAt;
  if (isCurrent) showChange(id, { unread: false });
  else void queryClient.invalidateQueries(sessions);
  void queryClient.invalidateQueries({ queryKey: ["board"] });
}

function onVisibility(listener: () => void) {
  document.addEventListener("visibilitychange", listener);
  return () => document.removeEventListener("visibilitychange", listener);
}

/** Marks a chat as read for as long as it is shown in a visible tab. */
export function useReading({ id, unread, updated_at, parent_id }: Session, isShown: boolean): void {
  const isHidden = useSyncExternalStore(onVisibility, () => document.hidden);
  const isKept = useStore(keptUnread) === id;
  useEffect(() => {
    const forget = () => keptUnread.get() === id && keptUnread.set(undefined);
    forget();
    shownChat.set(id);
    return () => {
      forget();
      shownChat.set(undefined);
    };
  }, [id]);
  const isDue = unread && isShown && !isHidden && !isKept && !parent_id;
  useEffect(() => {
    // If it fails the dot stays, which is all the harm that it does.
    if (isDue) markRead(id, updated_at).catch(() => {});
  }, [isDue, id, updated_at]);
}
