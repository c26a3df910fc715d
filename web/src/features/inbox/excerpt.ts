/** A rule, or the dashes under a table's heading. */
const isRule = (line: string) => /^[\s|:-]+$/.test(line) && /---|\|.*-|-.*\|/.test(line);

const cellsOf = (row: string) =>
  row
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim().replaceAll("\\|", "|"))
    .filter(Boolean);

/** Only a table's rows lose their pipes: a command keeps its own. */
function withoutTables(markdown: string): string {
  const lines = markdown.split("\n");
  let isInTable = false;
  return lines
    .map((line, index) => {
      const next = lines[index + 1] ?? "";
      isInTable = line.includes("|") && (isInTable || (next.includes("|") && isRule(next)));
      if (isRule(line)) return "";
      // Most previews run their lines together, so a row needs an end.
      return isInTable ? `${cellsOf(line).join(" · ")}${next.includes("|") ? ";" : ""}` : line;
    })
    .join("\n");
}

/** The start of a reply without Markdown's commonest marks. The parser is too heavy to fetch for three lines. */
export function excerptOf(markdown: string): string {
  return withoutTables(markdown)
    .replace(/^ *(```.*|#{1,6} |> )/gm, "")
    .replace(/\[([^\]]+)\]\([^)]*\)/g, "$1")
    .replace(/(\*\*|`)(.+?)\1/g, "$2")
    .replace(/\n\s*\n/g, "\n")
    .trim();
}
