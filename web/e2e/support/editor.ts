import type { Locator } from "@playwright/test";

/** Replaces a code editor's text. `fill` selects behind the editor's back, which may then put its own caret back. */
export async function rewrite(editor: Locator, text: string) {
  await editor.press("ControlOrMeta+a");
  await editor.page().keyboard.insertText(text);
}
