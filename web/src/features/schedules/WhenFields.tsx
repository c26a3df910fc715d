import { useQuery } from "@tanstack/react-query";
import { CalendarCheck, TriangleAlert } from "lucide-react";
import { useEffect, useState } from "react";
import { fieldError, messageOf } from "@/api";
import { Field, FilterChip, Picker, Row, SelectButton, TextField } from "@/ui";
import { VERBATIM } from "@/ui/forms";
import { NextTimes } from "./NextTimes";
import { previewQuery, type Schedule } from "./queries";
import styles from "./Timing.module.css";
import { PRESETS } from "./templates";
import { zoneLabel } from "./times";

const PAUSE_MS = 250;
const TIMES_SHOWN = 3;

type When = Pick<Schedule, "schedule" | "timezone">;

interface WhenFieldsProps {
  value: When;
  /** The schedule that is being edited. */
  saved: Schedule | undefined;
  error: unknown;
  onChange(change: Partial<When>): void;
}

export function WhenFields({ value, saved, error, onChange }: WhenFieldsProps) {
  const zones = new Set([value.timezone, "UTC", ...Intl.supportedValuesOf("timeZone")]);
  // Read anew, "in 2 hours" would not be the time for which it is set.
  const isAsSaved = saved?.schedule === value.schedule && saved.timezone === value.timezone;
  const refusal = fieldError(error, "schedule");
  return (
    <div className={styles.fields}>
      <TextField
        label="When"
        placeholder="every friday 5pm"
        required
        {...VERBATIM}
        value={value.schedule}
        error={refusal}
        onChange={({ target }) => onChange({ schedule: target.value })}
      />
      <Field label="Time zone" error={fieldError(error, "timezone")}>
        {(control) => (
          <Picker
            label="Time zone"
            placement="bottom-end"
            options={[...zones].map((zone) => ({ value: zone, label: zoneLabel(zone) }))}
            value={value.timezone}
            onChange={(timezone) => onChange({ timezone })}
            trigger={
              <SelectButton {...control} aria-label={`Time zone: ${zoneLabel(value.timezone)}`}>
                {zoneLabel(value.timezone)}
              </SelectButton>
            }
          />
        )}
      </Field>
      <div role="status" aria-label="What it means" className={styles.preview}>
        {isAsSaved && <Meaning meaning={saved.meaning} times={saved.next_times} timezone={saved.timezone} />}
        {!isAsSaved && (refusal ? <Examples /> : <Preview {...value} />)}
      </div>
      <Row role="group" aria-label="Presets" className={styles.presets}>
        {PRESETS.map(([label, schedule]) => (
          <FilterChip
            key={label}
            pressed={value.schedule === schedule}
            onClick={() => onChange({ schedule })}
          >
            {label}
          </FilterChip>
        ))}
      </Row>
    </div>
  );
}

function useAfterPause(text: string): string {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}

function Preview({ schedule, timezone }: When) {
  const text = useAfterPause(schedule.trim());
  const { data, error } = useQuery({ ...previewQuery(text, timezone), enabled: text !== "" });
  if (text && error) {
    return (
      <>
        <p className={styles.refusal}>
          <TriangleAlert />
          {fieldError(error, "schedule") ?? fieldError(error, "timezone") ?? messageOf(error)}
        </p>
        <Examples />
      </>
    );
  }
  return text && data ? <Meaning {...data} /> : <Examples />;
}

function Meaning({ meaning, times, timezone }: { meaning: string; times: string[]; timezone: string }) {
  return (
    <>
      <p className={styles.meaning}>
        <CalendarCheck />
        {meaning}
      </p>
      {times.length > 0 && <NextTimes times={times.slice(0, TIMES_SHOWN)} zone={timezone} />}
    </>
  );
}

function Examples() {
  return (
    <p className={styles.help}>
      Write it as you would say it: <code>weekdays at 7:05</code>, <code>every 30m</code>,{" "}
      <code>in 2 hours</code> or <code>tomorrow 9am</code>. A date such as <code>2027-02-03 14:00</code> works
      too, and so does cron: <code>0 9 * * 1-5</code>.
    </p>
  );
}
