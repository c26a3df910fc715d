import { isComposing, isTyping } from "./keyboard";
import { readStored, writeStored } from "./storage";
import { createStore } from "./store";

const STORAGE_KEY = "single-keys";
const isBoolean = (value: unknown) => typeof value === "boolean";

/** Whether letters alone are shortcuts in this browser. Speech input sets them off by accident. */
export const singleKeys = createStore(readStored(STORAGE_KEY, isBoolean) ?? true);
singleKeys.subscribe(() => writeStored(STORAGE_KEY, singleKeys.get()));

/** Whether a key may act as a shortcut: it has no modifier, is not being typed, and no dialog is open. */
export function isSingleKey(event: KeyboardEvent): boolean {
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (!singleKeys.get() || hasModifier || event.defaultPrevented) return false;
  return !isTyping(event) && !isComposing(event) && !document.querySelector("dialog[open]");
}
