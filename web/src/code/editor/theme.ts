import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const colors = HighlightStyle.define([
  { tag: [tags.keyword, tags.tagName], color: "var(--syntax-keyword)" },
  { tag: [tags.string, tags.regexp, tags.inserted, tags.monospace], color: "var(--syntax-string)" },
  { tag: [tags.number, tags.bool, tags.null, tags.atom], color: "var(--syntax-number)" },
  {
    tag: [tags.function(tags.variableName), tags.function(tags.propertyName), tags.attributeName, tags.link],
    color: "var(--syntax-function)",
  },
  { tag: [tags.typeName, tags.className, tags.namespace], color: "var(--syntax-type)" },
  { tag: [tags.comment, tags.meta], color: "var(--syntax-comment)" },
  { tag: [tags.deleted, tags.invalid], color: "var(--danger)" },
  { tag: [tags.heading, tags.strong], fontWeight: "var(--bold)" },
  { tag: tags.emphasis, fontStyle: "italic" },
]);

const control = {
  padding: "4px 8px",
  border: "1px solid var(--border)",
  borderRadius: "var(--radius-control)",
  background: "var(--surface)",
  color: "var(--text)",
  font: "var(--type-input)",
};

const surfaces = EditorView.theme({
  "&": { height: "100%", color: "var(--text)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { font: "inherit", scrollbarWidth: "thin" },
  ".cm-content": { padding: "12px 0", caretColor: "var(--text)" },
  ".cm-line": { padding: "0 16px 0 8px" },
  ".cm-gutters": { border: "none", background: "none", color: "var(--muted)" },
  ".cm-lineNumbers .cm-gutterElement": { padding: "0 8px 0 16px" },
  ".cm-activeLineGutter": { background: "none" },
  "&.cm-focused .cm-activeLineGutter": { color: "var(--accent)", fontWeight: "var(--bold)" },
  ".cm-selectionMatch, &.cm-focused .cm-matchingBracket": { background: "var(--selected)" },
  ".cm-searchMatch": { background: "var(--warn-tint)", outline: "1px solid var(--line-strong)" },
  ".cm-searchMatch-selected": { outlineColor: "var(--warn)" },
  ".cm-panels": { borderColor: "var(--line)", background: "var(--bg)", color: "var(--text)" },
  ".cm-panel.cm-search": { padding: "8px 32px 4px 12px", font: "var(--type-control)" },
  ".cm-panel.cm-search label": { fontSize: "inherit" },
  ".cm-panel.cm-search [name=close]": { padding: "8px", color: "var(--muted)" },
  ".cm-textfield": control,
  ".cm-button, .cm-button:active": { ...control, borderColor: "var(--line-strong)" },
});

/** Both themes at once, since its colours are tokens. */
export const theme = [surfaces, syntaxHighlighting(colors)];
