import type { Notification } from "./queries";

/** An event also comes when a delivery of an old notification is tried again. */
const NEW_FOR_MS = 60_000;
const MAX_TITLE_CHARS = 70;
const IN_THE_INBOX: Notification["kind"][] = ["approval", "question", "review", "mention", "budget"];

interface Reader {
  /** By the server's clock. */
  now: number;
  /** The app's route. */
  route: string;
  /** The chat on screen. */
  sessionId: string | undefined;
}

export const isFresh = ({ created_at }: Notification, now: number) =>
  now - Date.parse(created_at) <= NEW_FOR_MS;

/** Whether it deserves a toast: it is new, and not already in front of the reader. */
export function isNews(notification: Notification, reader: Reader): boolean {
  const { kind, path, session_id } = notification;
  if (!isFresh(notification, reader.now)) return false;
  if (reader.route === "/notifications" || session_id === reader.sessionId) return false;
  if (`/${path}`.startsWith(`${reader.route}/runs/`)) return false;
  return !(IN_THE_INBOX.includes(kind) && reader.route === "/");
}

/** A result's title is its schedule's name, which alone does not say what has happened. */
export function headlineOf({ kind, title }: Notification): string {
  const letters = [...title];
  const short = letters.length > MAX_TITLE_CHARS ? `${letters.slice(0, MAX_TITLE_CHARS).join("")}…` : title;
  return kind === "schedule_finished" ? `${short} has run` : short;
}
