import createParser, {
  type Env,
  type MarkdownIt,
  type StateBlock,
  type StateCore,
  type StateInline,
  type Token,
} from "markdown-it";
import cjkFriendly from "markdown-it-cjk-friendly";
import { mathRules } from "./mathRules";
import { closeUnfinished } from "./unfinished";

/** A token with those between it and its closing token. */
export interface Node {
  token: Token;
  children: Node[];
}

/** The one piece of HTML that is understood, since a table cell has no other way to break a line. */
function lineBreakTag(state: StateInline, silent: boolean): boolean {
  const tag = state.src[state.pos] === "<" && /^<br ?\/?>/i.exec(state.src.slice(state.pos, state.pos + 6));
  if (!tag) return false;
  if (!silent) state.push("hardbreak", "br", 0);
  state.pos += tag[0].length;
  return true;
}

/** Footnotes are shown as written. Otherwise `[^1]: note` would define a link, and vanish. */
function footnoteLine(state: StateBlock, line: number): boolean {
  const content = state.getLines(line, line + 1, state.blkIndent, false).trim();
  if (!/^\[\^[^\]]+\]:/.test(content)) return false;
  state.line = line + 1;
  state.push("paragraph_open", "p", 1).map = [line, state.line];
  Object.assign(state.push("inline", "", 0), { content, children: [] });
  state.push("paragraph_close", "p", -1);
  return true;
}

function markTasks({ tokens }: StateCore) {
  for (const [index, token] of tokens.entries()) {
    const item = tokens[index - 2];
    const box =
      token.type === "inline" && item?.type === "list_item_open" && /^\[([ xX])\] +/.exec(token.content);
    if (!box) continue;
    item.meta = { done: box[1] !== " " };
    token.content = token.content.slice(box[0].length);
  }
}

function markUnfinished({ tokens, env }: StateCore) {
  const last = env.unfinished ? tokens.findLast((token) => token.nesting === 0) : undefined;
  if (last?.type === "inline") last.content = closeUnfinished(last.content);
  if (last?.type === "fence" && last.map) {
    const contentLines = last.content === "" ? 0 : last.content.replace(/\n$/, "").split("\n").length;
    last.meta = { open: last.map[1] - last.map[0] < contentLines + 2 };
  }
}

function newParser(): MarkdownIt {
  const parser = createParser({ html: false, linkify: true }).use(mathRules).use(cjkFriendly);
  // Otherwise "main.rs" and "setup.py" would be taken for web sites.
  parser.linkify.set({ fuzzyLink: false });
  parser.block.ruler.before("reference", "footnote_line", footnoteLine);
  parser.inline.ruler.before("autolink", "line_break_tag", lineBreakTag);
  parser.core.ruler.after("block", "tasks", markTasks);
  parser.core.ruler.after("tasks", "unfinished", markUnfinished);
  return parser;
}

const parser = newParser();
const blockFinder = newParser();
blockFinder.core.ruler.enableOnly(["block"]);

/** Finds the blocks without reading inside them. The link definitions come as JSON. */
export function findBlocks(text: string): { tokens: Token[]; references: string } {
  const env: Env = {};
  const tokens = blockFinder.parse(text, env);
  return { tokens, references: JSON.stringify(env.references ?? {}) };
}

export function parseBlock(source: string, references: string, unfinished: boolean): Node[] {
  return toTree(parser.parse(source, { references: JSON.parse(references), unfinished }));
}

function toTree(tokens: Token[]): Node[] {
  const top: Node[] = [];
  const open = [top];
  for (const token of tokens) {
    if (token.nesting === -1) {
      open.pop();
      continue;
    }
    const node = { token, children: toTree(token.children ?? []) };
    open.at(-1)?.push(node);
    if (token.nesting === 1) open.push(node.children);
  }
  return top;
}

export function textOf(nodes: Node[]): string {
  return nodes
    .map(({ token, children }) => {
      if (token.type === "inline") return `${textOf(children)}\n`;
      if (token.type.endsWith("break")) return " ";
      if (token.type === "fence" || token.type === "code_block") return "";
      return children.length > 0 ? textOf(children) : token.content;
    })
    .join("");
}

/** The words without their marks or code blocks, for reading aloud. */
export function plainText(markdown: string): string {
  return textOf(toTree(parser.parse(markdown, {}))).trim();
}
