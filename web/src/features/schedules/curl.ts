/** One word for a POSIX shell, whatever it holds. */
export const quoted = (text: string) => `'${text.replaceAll("'", String.raw`'\''`)}'`;

/** Runs a schedule from a shell. The key is left to a variable, so that it is in no one's clipboard. */
export function curlFor(url: string): string {
  return [
    // Without it, curl reads the brackets of an IPv6 address as a range.
    `curl --fail-with-body ${url.includes("[") ? "--globoff " : ""}-X POST ${quoted(url)}`,
    '-H "Authorization: Bearer $STOA_API_KEY"',
    `-H ${quoted("Content-Type: application/json")}`,
    `-d ${quoted(JSON.stringify({ text: "Anything that this run should know" }))}`,
  ].join(" \\\n  ");
}
