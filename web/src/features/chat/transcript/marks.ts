/** Style sheets say `::highlight(found)`. */
const HIGHLIGHT = "found";

/** Where the words stand in an element, in reading order. Like search, it ignores the inside of a Latin word. */
export function findWords(element: Element, words: string[]): Range[] {
  const escaped = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pattern = new RegExp(`(?!(?<=\\p{sc=Latn})\\p{sc=Latn})(?:${escaped.join("|")})`, "giu");
  const ranges: Range[] = [];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    for (const { index, 0: word } of (node.nodeValue ?? "").matchAll(pattern)) {
      const range = new Range();
      range.setStart(node, index);
      range.setEnd(node, index + word.length);
      ranges.push(range);
    }
  }
  return ranges;
}

/** Marks the words, without touching what React drew, until the returned function is called. */
export function markWords(element: Element, words: string[]): (() => void) | undefined {
  if (!CSS.highlights) return undefined;
  const mark = () => CSS.highlights.set(HIGHLIGHT, new Highlight(...findWords(element, words)));
  mark();
  // Code is coloured later, which replaces its text.
  const observer = new MutationObserver(mark);
  observer.observe(element, { childList: true, characterData: true, subtree: true });
  return () => {
    observer.disconnect();
    CSS.highlights.delete(HIGHLIGHT);
  };
}
