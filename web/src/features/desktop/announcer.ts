import { api } from "@/api";
import { headlineOf, isFresh } from "@/features/notifications/news";
import { formatCount } from "@/lib/format";
import type { DesktopShell } from "./shell";

const GATHER_MS = 300;
/** More than this at once become one that counts them. */
const MAX_AT_ONCE = 3;

/**
 * Shows the system's notifications while the window is not in front; in front, there are toasts. Returns a
 * function that takes the id of a notification that is new or has changed.
 */
export function createAnnouncer(shell: DesktopShell): (id: string) => void {
  const judged = new Set<string>();
  let gathered: string[] = [];

  function flush() {
    announce(shell, gathered).catch(console.error);
    gathered = [];
  }

  return (id) => {
    if (judged.has(id)) return;
    judged.add(id);
    if (document.hasFocus() && !document.hidden) return;
    if (gathered.push(id) === 1) setTimeout(flush, GATHER_MS);
  };
}

async function announce(shell: DesktopShell, ids: string[]): Promise<void> {
  // The read ones too: a chat that is open behind other windows reads its own, with nobody looking.
  const { data, response } = await api.GET("/api/v1/notifications");
  const now = Date.parse(response.headers.get("date") ?? "") || Date.now();
  const news = data?.items.filter((it) => ids.includes(it.id) && isFresh(it, now)) ?? [];
  if (news.length > MAX_AT_ONCE) {
    const title = formatCount(news.length, "new notification");
    return shell.notify({ title, text: "", path: "notifications" });
  }
  for (const it of news.reverse())
    await shell.notify({ id: it.id, title: headlineOf(it), text: it.text, path: it.path });
}
