import { formatAgo, formatDate, formatFull, formatStamp, type Moment, useClock } from "@/lib/time";

const FORMATS = { stamp: formatStamp, ago: formatAgo, date: formatDate };

interface TimeProps {
  value: Moment;
  format?: keyof typeof FORMATS;
  className?: string;
}

/** A moment in the reader's time zone, kept up to date. */
export function Time({ value, format = "stamp", className }: TimeProps) {
  const clock = useClock();
  return (
    <time dateTime={new Date(value).toISOString()} title={formatFull(value, clock)} className={className}>
      {FORMATS[format](value, clock)}
    </time>
  );
}
