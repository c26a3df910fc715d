import { type Clock, daysAgo, deviceZone, formatDate, formatTime } from "@/lib/time";

const DAY_NAMES: Record<number, string> = { [-1]: "Tomorrow", 0: "Today", 1: "Yesterday" };

export const zoneLabel = (zone: string) => zone.replaceAll("_", " ");

/** The zone in which the reader sees times: their setting, or else their device's. */
export const zoneOf = ({ timeZone }: Clock) => timeZone ?? deviceZone();

/** A clock in a schedule's zone. The server may know a zone that this browser does not, and UTC then stands in. */
export function clockIn(zone: string, { now }: Clock): Required<Clock> {
  try {
    new Intl.DateTimeFormat("en", { timeZone: zone });
    return { now, timeZone: zone };
  } catch {
    return { now, timeZone: "UTC" };
  }
}

/** "Today", "Tomorrow" or "Fri, Mar 4". */
export function formatDay(moment: string, clock: Clock): string {
  const weekday = new Date(moment).toLocaleString(undefined, { weekday: "short", timeZone: clock.timeZone });
  return DAY_NAMES[daysAgo(moment, clock)] ?? `${weekday}, ${formatDate(moment, clock)}`;
}

/** With seconds only for `precisely`, since without them the times of a fast schedule would look the same. */
export function formatHour(moment: string, clock: Clock, precisely = false): string {
  if (!precisely) return formatTime(moment, clock);
  return new Date(moment).toLocaleTimeString(undefined, { timeZone: clock.timeZone });
}

export const formatDue = (moment: string, clock: Clock) =>
  `${formatDay(moment, clock)}, ${formatHour(moment, clock)}`;

/** "in 5 min", "in 3 h", "in 12 days", "in 5 months". */
export function formatUntil(moment: string, { now }: Clock): string {
  const minutes = Math.round((Date.parse(moment) - now) / 60_000);
  if (minutes < 1) return "now";
  if (minutes < 60) return `in ${minutes} min`;
  const hours = Math.round(minutes / 60);
  if (hours < 48) return `in ${hours} h`;
  const days = Math.round(hours / 24);
  if (days < 100) return `in ${days} days`;
  return days < 730 ? `in ${Math.round(days / 30.4)} months` : `in ${Math.round(days / 365)} years`;
}
