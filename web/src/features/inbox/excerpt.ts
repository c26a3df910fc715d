/** The start of a reply without Markdown's commonest marks. The parser is too heavy to fetch for three lines. */
export function excerptOf(markdown: string): string {
  return markdown
    .replace(/^ *(```.*|#{1,6} |> )/gm, "")
    .replace(/\[([^\]]+)\]\([^)]*\)/g, "$1")
    .replace(/(\*\*|`)(.+?)\1/g, "$2")
    .replace(/\n\s*\n/g, "\n")
    .trim();
}
