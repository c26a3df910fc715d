// A day is written as `2026-03-04`, and is that of UTC, as the server counts.

const DAY_MS = 86_400_000;
export const MAX_DAYS_APART = 366;

export interface Range {
  from: string;
  /** Included. */
  to: string;
}

export const dayOf = (moment: number) => new Date(moment).toISOString().slice(0, 10);
const addDays = (day: string, count: number) => dayOf(Date.parse(day) + count * DAY_MS);
export const monthStart = (day: string) => `${day.slice(0, 8)}01`;
export const daysApart = ({ from, to }: Range) => (Date.parse(to) - Date.parse(from)) / DAY_MS;

export const daysIn = (range: Range) =>
  Array.from({ length: daysApart(range) + 1 }, (_, index) => addDays(range.from, index));

/** The ranges that have a name. The first is the one that an address with none gets. */
export function periods(today: string) {
  const lastMonthEnd = addDays(monthStart(today), -1);
  const last = (count: number) => ({
    id: `${count}d`,
    name: `Last ${count} days`,
    from: addDays(today, 1 - count),
    to: today,
  });
  return [
    { id: "", name: "This month", from: monthStart(today), to: today },
    { id: "last-month", name: "Last month", from: monthStart(lastMonthEnd), to: lastMonthEnd },
    last(7),
    last(30),
    last(90),
  ] as const;
}

const short = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", timeZone: "UTC" });
const long = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });

export const formatShortDay = (day: string) => short.format(new Date(day));
export const formatDay = (day: string) => long.format(new Date(day));
