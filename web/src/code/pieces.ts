import type { Highlight } from "./highlighters";

/** Thirty lines, or all that is left. */
const PIECE = /(?:[^\n]*\n){30}|[\s\S]+/g;

/**
 * Colours growing source in pieces, so that a word costs no more at line 500 than at line 5. A comment
 * or string that spans two pieces may have the wrong colours until the source is whole.
 */
export function inPieces(highlight: Highlight): (source: string, isGrowing: boolean) => string[] {
  let known = new Map<string, string>();
  return (source, isGrowing) => {
    if (!isGrowing && known.size === 0) return [highlight(source)];
    const coloured = (source.match(PIECE) ?? []).map((it) => [it, known.get(it) ?? highlight(it)] as const);
    known = new Map(coloured);
    const pieces = coloured.map(([, html]) => html);
    if (isGrowing) return pieces;
    const whole = highlight(source);
    // Pieces that were right stay, and need not be laid out again.
    return pieces.join("") === whole ? pieces : [whole];
  };
}
