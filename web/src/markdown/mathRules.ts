import type { MarkdownIt, StateBlock, StateInline } from "markdown-it";

/** Bounds the search for a closing delimiter, so that text full of opening ones stays cheap. */
const MAX_INLINE_CHARS = 1000;
const MAX_BLOCK_LINES = 100;

// Single dollars are strict, so that prices and shell variables stay text: no space just inside them,
// and after the closing one nothing that could begin an amount or a variable.
const INLINE_FORMS = [
  /^\$\$([^`$]+)\$\$/,
  /^\$(?![\s{])((?:\\.|[^`$\\\n])+)(?<!\s)\$(?![\w{($])/,
  /^\\\(([^`]+?)\\\)/,
];

const BLOCK_CLOSERS = new Map([
  ["$$", "$$"],
  ["\\[", "\\]"],
]);

function inlineMath(state: StateInline, silent: boolean): boolean {
  const { src, pos } = state;
  const isDollar = src[pos] === "$" && !/[\w$]/.test(src[pos - 1] ?? "");
  if (!isDollar && !src.startsWith("\\(", pos)) return false;
  const ahead = src.slice(pos, Math.min(state.posMax, pos + MAX_INLINE_CHARS));
  const match = INLINE_FORMS.map((form) => form.exec(ahead)).find(Boolean);
  if (!match) return false;
  if (!silent) state.push("math_inline", "", 0).content = match[1] ?? "";
  state.pos += match[0].length;
  return true;
}

function blockMath(state: StateBlock, start: number, end: number, silent: boolean): boolean {
  const lineAt = (line: number) =>
    state.src.slice((state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0), state.eMarks[line]).trimEnd();
  const closer = BLOCK_CLOSERS.get(lineAt(start).slice(0, 2));
  if (!closer) return false;

  const lines: string[] = [];
  for (let line = start; line < Math.min(end, start + MAX_BLOCK_LINES); line++) {
    if (state.isEmpty(line)) return false;
    const text = line === start ? lineAt(line).slice(2) : lineAt(line);
    const closerAt = text.indexOf(closer);
    if (closerAt === -1) {
      lines.push(text);
      continue;
    }
    if (closerAt + closer.length < text.length) return false;
    if (silent) return true;
    const token = state.push("math_block", "", 0);
    token.content = [...lines, text.slice(0, closerAt)].join("\n").trim();
    token.map = [start, line + 1];
    state.line = line + 1;
    return true;
  }
  return false;
}

/** `$x$` and `\(x\)` in a line; `$$ … $$` and `\[ … \]` on lines of their own. */
export function mathRules(parser: MarkdownIt): void {
  parser.inline.ruler.before("escape", "math_inline", inlineMath);
  parser.block.ruler.after("fence", "math_block", blockMath, { alt: ["paragraph", "blockquote", "list"] });
}
