const HOUR_MS = 3_600_000;

/**
 * The moment at which a day (`2026-03-04`) begins in a zone, or with `later` 1 the next day does.
 * It is searched for, since where clocks change at midnight a day may have no 00:00.
 */
export function startOfDay(day: string, timeZone: string | undefined, later = 0): string {
  const format = new Intl.DateTimeFormat("en-US", { timeZone });
  const dayAt = (moment: number) => {
    const parts = format.formatToParts(moment);
    const part = (type: string) => Number(parts.find((each) => each.type === type)?.value);
    return Date.UTC(part("year"), part("month") - 1, part("day"));
  };
  const wanted = Date.parse(day) + later * 24 * HOUR_MS;
  // Every zone is a whole number of quarter hours from UTC, and at most 14 hours ahead.
  let moment = wanted - 14 * HOUR_MS;
  while (dayAt(moment) < wanted) moment += HOUR_MS / 4;
  return new Date(moment).toISOString();
}
