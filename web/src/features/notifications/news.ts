import type { Notification } from "./queries";

/** An event also comes when a delivery of an old notification is tried again. */
const NEW_FOR_MS = 60_000;

export interface Reader {
  /** By the server's clock. */
  now: number;
  /** The app's route. */
  route: string;
  /** The chat on screen. */
  sessionId: string | undefined;
}

/** Whether it deserves a toast: it is new, and not already in front of the reader. */
export function isNews({ kind, session_id, created_at }: Notification, reader: Reader): boolean {
  if (reader.now - Date.parse(created_at) > NEW_FOR_MS) return false;
  if (reader.route === "/notifications" || session_id === reader.sessionId) return false;
  const isInInbox = kind !== "schedule_finished" && kind !== "schedule_failed" && kind !== "test";
  return !(isInInbox && reader.route === "/");
}
