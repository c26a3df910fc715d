// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it removes
const ESCAPE_SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[()]?[0-~])/g;

/** The lines that a terminal would be left showing: no colour codes, and only a progress bar's last state. */
export function terminalLines(output: string): string[] {
  const lines = output
    .replace(ESCAPE_SEQUENCE, "")
    .split("\n")
    .map((line) => line.split("\r").findLast(Boolean) ?? "");
  return lines.slice(0, lines.findLastIndex((line) => line.trim() !== "") + 1);
}
