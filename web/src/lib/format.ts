/** Made on first use, since each takes milliseconds that a page's start cannot spare. */
function numberFormat(options?: Intl.NumberFormatOptions): (number: number) => string {
  let made: Intl.NumberFormat | undefined;
  return (number) => {
    made ??= new Intl.NumberFormat("en", options);
    return made.format(number);
  };
}

const compact = numberFormat({ notation: "compact", maximumSignificantDigits: 3 });
const dollars = numberFormat({ style: "currency", currency: "USD" });
const BYTE_UNITS = ["B", "kB", "MB", "GB", "TB"];

/** "1,200". */
export const formatNumber = numberFormat();

/** "1 file", "1,200 files". */
export function formatCount(count: number, singular: string, plural = `${singular}s`): string {
  return `${formatNumber(count)} ${count === 1 ? singular : plural}`;
}

/** "812 B", "1.4 kB", "23 MB". */
export function formatBytes(bytes: number): string {
  let size = bytes;
  let unit = 0;
  while (Math.round(size) >= 1000 && unit < BYTE_UNITS.length - 1) {
    size /= 1000;
    unit += 1;
  }
  return `${Number(size.toFixed(size < 10 ? 1 : 0))} ${BYTE_UNITS[unit]}`;
}

/** "950", "12.3k", "1.05M". */
export function formatTokens(tokens: number): string {
  return compact(tokens).replace("K", "k");
}

/** "$1.20", and "$0.0042" for the many turns that cost less than a cent. */
export function formatCost(usd: number): string {
  if (usd === 0 || usd >= 0.01) return dollars(usd);
  return usd < 0.0001 ? "<$0.0001" : `$${Number(usd.toFixed(4))}`;
}

/** "0.4 s", "48 s", "2 min 5 s", "1 h 12 min". */
export function formatDuration(milliseconds: number): string {
  if (milliseconds < 950) return `${Math.max(0.1, milliseconds / 1000).toFixed(1)} s`;
  const seconds = Math.round(milliseconds / 1000);
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return seconds % 60 ? `${minutes} min ${seconds % 60} s` : `${minutes} min`;
  const hours = Math.floor(minutes / 60);
  return minutes % 60 ? `${hours} h ${minutes % 60} min` : `${hours} h`;
}
