import { api } from "@/api";
import { shownChat } from "@/features/sessions/reading";
import { formatCount } from "@/lib/format";
import { basePath } from "@/lib/urls";
import { toast } from "@/ui";
import { headlineOf, isNews } from "./news";
import { markRead, type Notification, routeOf } from "./queries";

type Navigate = (route: string) => void;

const GATHER_MS = 300;
/** As long as a toast stays, so that there is never more than one. What comes meanwhile is counted into the next. */
const REST_MS = 8000;

const heard = new Set<string>();
const judged = new Set<string>();
let isBusy = false;

const pause = (milliseconds: number) => new Promise((wake) => setTimeout(wake, milliseconds));

export function open(notification: Pick<Notification, "id" | "path">, navigate: Navigate): void {
  navigate(routeOf(notification));
  // If it fails the badge stays, which is all the harm that it does.
  markRead([notification.id]).catch(() => {});
}

/** Takes the id of a notification that is new or has changed. */
export async function hear(id: string, navigate: Navigate): Promise<void> {
  if (judged.has(id)) return;
  heard.add(id);
  if (isBusy) return;
  isBusy = true;
  while (heard.size > 0) {
    await pause(GATHER_MS);
    const news = await takeNews().catch(() => []);
    if (announce(news, navigate)) await pause(REST_MS);
  }
  isBusy = false;
}

async function takeNews(): Promise<Notification[]> {
  const ids = new Set(heard);
  heard.clear();
  for (const id of ids) judged.add(id);
  const { data, response } = await api.GET("/api/v1/notifications", { params: { query: { unread: true } } });
  const reader = {
    now: Date.parse(response.headers.get("date") ?? "") || Date.now(),
    route: location.pathname.slice(basePath().length) || "/",
    sessionId: shownChat.get(),
  };
  return data?.items.filter((it) => ids.has(it.id) && isNews(it, reader)) ?? [];
}

function announce(news: Notification[], navigate: Navigate): boolean {
  const [newest] = news;
  if (!newest) return false;
  if (news.length === 1) toast(headlineOf(newest), { label: "Open", run: () => open(newest, navigate) });
  else
    toast(formatCount(news.length, "new notification"), {
      label: "Open",
      run: () => navigate("/notifications"),
    });
  return true;
}
