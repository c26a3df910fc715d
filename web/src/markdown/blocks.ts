import { findBlocks } from "./parse";

/** A top-level paragraph, list, table and so on. All plain values, so that React can tell it has not changed. */
export interface Block {
  line: number;
  source: string;
  /** The document's link definitions, as JSON. */
  references: string;
  /** The level of the heading that it is, or that it stands under. */
  outlineLevel: number;
}

/** The start of a text, whose blocks nothing that follows can change. */
interface Settled {
  text: string;
  lines: number;
  blocks: Block[];
  headings: string[];
}

/** The page's title is the only first-level heading. */
const TOP_OUTLINE_LEVEL = 1;
const NOTHING: Settled = { text: "", lines: 0, blocks: [], headings: [] };

/** Splits texts into blocks. Of one that continues the last, it reads only the end. */
export function createSplitter(): (markdown: string) => Block[] {
  let settled = NOTHING;
  let seen = "";
  return function split(markdown) {
    const text = markdown.replace(/\r\n?/g, "\n");
    const start = text.startsWith(seen) ? settled : NOTHING;
    seen = text;
    settled = start;
    const rest = text.slice(start.text.length);
    const { tokens, references } = findBlocks(rest);
    // A link's definition applies to the whole text.
    const definesLinks = references !== "{}";
    if (definesLinks && start !== NOTHING) {
      settled = NOTHING;
      return split(text);
    }

    const lines = rest.split("\n");
    const blocks = [...start.blocks];
    let { headings } = start;
    let cut: { line: number; count: number; headings: string[] } | undefined;
    for (const { level, map, type, tag, hidden } of tokens) {
      if (level > 0 || !map || hidden) continue;
      const [line] = map;
      // Until its first line is whole, a block may yet join the one before it, as "2" does a list.
      if (lines[line - 1] === "" && line < lines.length - 1) cut = { line, count: blocks.length, headings };
      // Levels are counted, not copied, so that the outline never skips one.
      if (type === "heading_open") headings = [...headings.filter((open) => open < tag), tag];
      const source = `${lines.slice(...map).join("\n")}\n`;
      const outlineLevel = TOP_OUTLINE_LEVEL + headings.length;
      blocks.push({ line: start.lines + line, source, references, outlineLevel });
    }
    if (cut && !definesLinks)
      settled = {
        text: `${start.text}${lines.slice(0, cut.line).join("\n")}\n`,
        lines: start.lines + cut.line,
        blocks: blocks.slice(0, cut.count),
        headings: cut.headings,
      };
    return blocks;
  };
}
