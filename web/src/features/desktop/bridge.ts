// Loaded only inside the desktop app.
import { InfiniteQueryObserver } from "@tanstack/react-query";
import { queryClient } from "@/api";
import { onNotice } from "@/features/events/stream";
import { inboxQuery } from "@/features/inbox/queries";
import { open } from "@/features/notifications/arrivals";
import { routeOf } from "@/features/notifications/queries";
import { createAnnouncer } from "./announcer";
import { type DesktopShell, desktop } from "./shell";

type Navigate = (route: string) => void;

/** Joins a signed-in page to the tray, the menus and the system's notifications. Returns a function that parts them. */
export function join(navigate: Navigate): () => void {
  if (!desktop) return () => {};
  const hear = createAnnouncer(desktop);
  const stops = [
    followCount(desktop),
    followRequests(navigate),
    onNotice((notice) => notice.type === "change" && notice.kind === "notification" && hear(notice.id)),
  ];
  return () => {
    for (const stop of stops) stop();
  };
}

function followCount(shell: DesktopShell): () => void {
  const inbox = new InfiniteQueryObserver(queryClient, inboxQuery);
  let shown: number | undefined;
  const show = (count: number) => {
    if (count !== shown) shell.setCount(count).catch(console.error);
    shown = count;
  };
  const update = () => show(inbox.getCurrentResult().data?.pages[0]?.total ?? 0);
  const stop = inbox.subscribe(update);
  update();
  return () => {
    stop();
    show(0);
  };
}

/** A menu's item or a notification was pressed. Unless the event is cancelled, the shell loads the page anew. */
function followRequests(navigate: Navigate): () => void {
  const onRequest = (event: Event) => {
    const { id, path } = (event as CustomEvent<{ id: string | null; path: string }>).detail;
    event.preventDefault();
    if (id) open({ id, path }, navigate);
    else navigate(routeOf({ path }));
  };
  addEventListener("stoa:open", onRequest);
  return () => removeEventListener("stoa:open", onRequest);
}
