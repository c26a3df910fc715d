import { type Clock, daysAgo } from "@/lib/time";
import type { Session } from "./titles";

type Placed = Pick<Session, "id" | "pinned" | "updated_at">;

/** When each chat had last been updated, at the moment that its list was told to keep still. */
export type Places = ReadonlyMap<string, string>;

export const placesOf = (sessions: readonly Placed[]): Places =>
  new Map(sessions.map(({ id, updated_at }) => [id, updated_at]));

function dateGroup(moment: number, clock: Clock): string {
  const days = daysAgo(moment, clock);
  if (days <= 0) return "Today";
  if (days === 1) return "Yesterday";
  if (days <= 7) return "Previous 7 days";
  if (days <= 30) return "Previous 30 days";
  return new Date(moment).toLocaleDateString(undefined, {
    month: "long",
    year: "numeric",
    timeZone: clock.timeZone,
  });
}

/**
 * Chats in the order shown, with headings between them. Given `held`, each keeps the place that it had,
 * and newcomers wait unless they belong at the end or are the chat that is open.
 */
export function arrange<Chat extends Placed>(
  sessions: readonly Chat[],
  clock: Clock,
  held?: Places,
  openId?: string,
): (string | Chat)[] {
  const placed = sessions.map((chat) => ({ chat, at: Date.parse(held?.get(chat.id) ?? chat.updated_at) }));
  const end = Math.min(
    ...placed.filter(({ chat }) => held?.has(chat.id) && !chat.pinned).map(({ at }) => at),
  );
  const shown = placed
    .filter(({ chat, at }) => !held || held.has(chat.id) || at <= end || chat.id === openId)
    .sort((a, b) => Number(b.chat.pinned) - Number(a.chat.pinned) || b.at - a.at);

  let previous: string | undefined;
  return shown.flatMap(({ chat, at }) => {
    const heading = chat.pinned ? "Pinned" : dateGroup(at, clock);
    const startsGroup = heading !== previous;
    previous = heading;
    return startsGroup ? [heading, chat] : [chat];
  });
}
