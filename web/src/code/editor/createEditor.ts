import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import { EditorState, StateEffect } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { loadSyntax } from "./syntax";
import { theme } from "./theme";

interface EditorOptions {
  label: string;
  path: string;
  text: string;
  readOnly: boolean;
  onChange(text: string): void;
  onSave(): void;
}

export interface EditorHandle {
  setText(text: string): void;
  goToLine(line: number): void;
  destroy(): void;
}

export function createEditor(host: HTMLElement, options: EditorOptions): EditorHandle {
  let { text } = options;
  let lineEnding = lineEndingOf(text);
  let isDestroyed = false;

  function save() {
    options.onSave();
    return true;
  }

  const view = new EditorView({
    parent: host,
    doc: text,
    extensions: [
      theme,
      lineNumbers(),
      highlightActiveLineGutter(),
      highlightSpecialChars(),
      highlightSelectionMatches(),
      history(),
      bracketMatching(),
      indentOnInput(),
      indentUnit.of(/^(\t| {4}| {2})(?=\S)/m.exec(text)?.[1] ?? "  "),
      search({ top: true }),
      keymap.of([
        { key: "Mod-s", run: save },
        ...defaultKeymap,
        ...historyKeymap,
        ...searchKeymap,
        indentWithTab,
      ]),
      EditorState.readOnly.of(options.readOnly),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({
        "aria-label": options.label,
        "aria-description": "To leave the editor, press Escape and then Tab.",
        tabindex: "0",
      }),
      EditorView.updateListener.of(({ docChanged, state, transactions }) => {
        if (!docChanged || transactions.some((change) => change.isUserEvent("outside"))) return;
        // The file keeps its own line endings.
        text = state.doc.sliceString(0, undefined, lineEnding);
        options.onChange(text);
      }),
    ],
  });

  loadSyntax(options.path).then(
    (syntax) => syntax && !isDestroyed && view.dispatch({ effects: StateEffect.appendConfig.of(syntax) }),
    // Editing works without colours.
    console.error,
  );

  return {
    setText(next) {
      if (next === text) return;
      text = next;
      lineEnding = lineEndingOf(next);
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: next }, userEvent: "outside" });
    },
    goToLine(line) {
      const { doc } = view.state;
      // The file may have become shorter since the line was named.
      const { from, to } = doc.line(Math.min(line, doc.lines));
      // A caret, since with the line selected a stray key would replace it.
      view.dispatch({ selection: { anchor: to }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
      // On a phone the keyboard would cover the text.
      if (!matchMedia("(pointer: coarse)").matches) view.focus();
    },
    destroy() {
      isDestroyed = true;
      view.destroy();
    },
  };
}

function lineEndingOf(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? "\n";
}
