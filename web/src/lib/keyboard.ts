const IME_KEY_CODE = 229;

export const isApple = /Mac|iPhone|iPad/.test(navigator.userAgent);

/** How to write the modifier of a shortcut on this device. */
export const MOD_LABEL = isApple ? "⌘" : "Ctrl";

export function hasMod(event: { metaKey: boolean; ctrlKey: boolean }): boolean {
  return isApple ? event.metaKey : event.ctrlKey;
}

/** Whether a key belongs to an input method. Safari ends composition first, and leaves only the code. */
export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === IME_KEY_CODE;
}

/** Whether a key is being typed into a field or the editor. */
export function isTyping(event: KeyboardEvent): boolean {
  const { target } = event;
  return (
    target instanceof HTMLElement && (target.isContentEditable || target.matches("input, textarea, select"))
  );
}

/** Where an arrow, Home or End leads in a list that wraps round. `undefined` for any other key. */
export function indexAfterKey(
  key: string,
  current: number,
  count: number,
  axis: "vertical" | "horizontal" = "vertical",
): number | undefined {
  if (count === 0) return undefined;
  const [back, forward] = axis === "vertical" ? ["ArrowUp", "ArrowDown"] : ["ArrowLeft", "ArrowRight"];
  if (key === forward) return (current + 1) % count;
  if (key === back) return current <= 0 ? count - 1 : current - 1;
  if (key === "Home") return 0;
  if (key === "End") return count - 1;
  return undefined;
}
