import { createStore, useStore } from "./store";

export type Moment = string | number | Date;

/** Where and when the reader is. Without a zone, the device's own. */
export interface Clock {
  now: number;
  timeZone?: string;
}

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;

const clock = createStore<Clock>({ now: Date.now() });
setInterval(() => clock.set({ ...clock.get(), now: Date.now() }), MINUTE_MS);

/** Redraws the component each minute and when the zone changes. Pass the result to the functions below. */
export const useClock = () => useStore(clock);

export const deviceZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** Applies the person's setting. A zone that this browser does not know is ignored. */
export function setTimeZone(name: string | null | undefined): void {
  let timeZone: string | undefined;
  try {
    timeZone = name
      ? new Intl.DateTimeFormat("en", { timeZone: name }).resolvedOptions().timeZone
      : undefined;
  } catch {
    timeZone = undefined;
  }
  clock.set({ now: Date.now(), timeZone });
}

// Making a formatter takes far longer than using one.
const formatters = new Map<string, Intl.DateTimeFormat>();

function formatter(options: Intl.DateTimeFormatOptions, locale?: string): Intl.DateTimeFormat {
  const key = JSON.stringify([options, locale]);
  const known = formatters.get(key) ?? new Intl.DateTimeFormat(locale, options);
  formatters.set(key, known);
  return known;
}

function calendarDay(moment: Moment, timeZone?: string): Date {
  const parts = formatter({ timeZone }, "en-US").formatToParts(new Date(moment));
  const part = (type: string) => Number(parts.find((each) => each.type === type)?.value);
  return new Date(Date.UTC(part("year"), part("month") - 1, part("day")));
}

/** Midnights passed since `moment` in the reader's zone: 0 for today, 1 for yesterday. */
export function daysAgo(moment: Moment, { now, timeZone }: Clock): number {
  return (calendarDay(now, timeZone).getTime() - calendarDay(moment, timeZone).getTime()) / DAY_MS;
}

/** "10:30 AM", in the browser's locale. */
export function formatTime(moment: Moment, { timeZone }: Clock): string {
  return formatter({ timeStyle: "short", timeZone }).format(new Date(moment));
}

/** "Mar 4", with the year if it is another. */
export function formatDate(moment: Moment, { now, timeZone }: Clock): string {
  const isThisYear =
    calendarDay(moment, timeZone).getUTCFullYear() === calendarDay(now, timeZone).getUTCFullYear();
  const year = isThisYear ? undefined : "numeric";
  return formatter({ day: "numeric", month: "short", year, timeZone }).format(new Date(moment));
}

/** "Tuesday, March 4, 2025 at 10:30 AM". */
export function formatFull(moment: Moment, { timeZone }: Clock): string {
  return formatter({ dateStyle: "full", timeStyle: "short", timeZone }).format(new Date(moment));
}

/** For messages: the time, after the day if that is not today. */
export function formatStamp(moment: Moment, at: Clock): string {
  const days = daysAgo(moment, at);
  if (days === 0) return formatTime(moment, at);
  return `${days === 1 ? "Yesterday" : formatDate(moment, at)}, ${formatTime(moment, at)}`;
}

/** For lists: "Just now", "5 min ago", "3 h ago", "Yesterday", then the date. */
export function formatAgo(moment: Moment, at: Clock): string {
  const minutes = Math.floor((at.now - new Date(moment).getTime()) / MINUTE_MS);
  if (minutes < 1) return "Just now";
  if (minutes < 60) return `${minutes} min ago`;
  const days = daysAgo(moment, at);
  if (days === 0) return `${Math.floor(minutes / 60)} h ago`;
  return days === 1 ? "Yesterday" : formatDate(moment, at);
}
