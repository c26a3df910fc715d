const CODE_SPAN = /(?<!`)(`+)(?!`)[\s\S]*?(?<!`)\1(?!`)/g;
const LINK_WITHOUT_END = /!?\[([^[\]]*)\]\([^()\s]*$/;
const MAX_MENDED_CHARS = 5000;

/** Closes the markup that a streaming paragraph has opened so far, so that its marks never show. */
export function closeUnfinished(text: string): string {
  if (text.length > MAX_MENDED_CHARS) return text;
  const masked = text.replace(/\\./g, "xx").replace(CODE_SPAN, (span) => "x".repeat(span.length));
  const openCode = /`+/.exec(masked);
  const prose = masked.slice(0, openCode?.index);
  let mended = text;

  if (openCode) {
    const hasContent = text.length > openCode.index + openCode[0].length;
    mended = hasContent ? text + openCode[0] : text.slice(0, openCode.index);
  } else if (LINK_WITHOUT_END.test(masked)) {
    mended = text.replace(LINK_WITHOUT_END, "$1");
  }

  const marks = [...prose.matchAll(/\*\*/g)];
  const openBold = marks.length % 2 === 1 ? marks.at(-1)?.index : undefined;
  if (openBold === undefined) return mended;
  const inside = mended.slice(openBold + 2).replace(/\*$/, "");
  if (inside === "") return mended.slice(0, openBold);
  // "2 ** 8" and "x**2" open nothing.
  if (/^\s/.test(inside) || /\w/.test(prose[openBold - 1] ?? "")) return mended;
  return `${mended.slice(0, openBold)}**${inside.trimEnd()}**`;
}
