import { useClock } from "@/lib/time";
import styles from "./Timing.module.css";
import { clockIn, formatDay, formatHour, formatUntil, zoneLabel } from "./times";

/** Coming times, on the clock of the schedule's zone. */
export function NextTimes({ times, zone }: { times: readonly string[]; zone: string }) {
  // The shared clock may be a minute behind, which would make "in 30 min" read as 31.
  const clock = clockIn(zone, { ...useClock(), now: Date.now() });
  const areClose = new Set(times.map((time) => Math.floor(Date.parse(time) / 60_000))).size < times.length;
  return (
    <>
      <ol aria-label="Next runs" className={styles.times}>
        {times.map((time) => (
          <li key={time}>
            <span>{formatDay(time, clock)}</span>{" "}
            <time dateTime={time}>{formatHour(time, clock, areClose)}</time>{" "}
            <small>{formatUntil(time, clock)}</small>
          </li>
        ))}
      </ol>
      {clock.timeZone !== zone && (
        <p className={styles.note}>Shown in UTC, since this browser does not know {zoneLabel(zone)}.</p>
      )}
    </>
  );
}
