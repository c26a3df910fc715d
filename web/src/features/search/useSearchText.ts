import { type ChangeEvent, useEffect, useRef, useState } from "react";

const PAUSE_MS = 180;
/** Half-composed syllables find nothing. But Android composes every word, so they cannot wait for ever. */
const COMPOSING_PAUSE_MS = 900;

/** The text of a search field. `onSettle` gets it, trimmed, when typing pauses. */
export function useSearchText(initial: string, onSettle: (query: string) => void) {
  const [text, setText] = useState(initial);
  const timer = useRef<number>(undefined);
  const latest = useRef(onSettle);
  useEffect(() => {
    latest.current = onSettle;
  });
  useEffect(() => () => clearTimeout(timer.current), []);

  function settleAfter(pause: number, typed: string) {
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => latest.current(typed.trim()), pause);
  }

  const field = {
    value: text,
    autoComplete: "off",
    autoCapitalize: "off",
    spellCheck: false,
    maxLength: 200,
    onChange({ target, nativeEvent }: ChangeEvent<HTMLInputElement>) {
      setText(target.value);
      settleAfter((nativeEvent as InputEvent).isComposing ? COMPOSING_PAUSE_MS : PAUSE_MS, target.value);
    },
    onCompositionEnd: ({ currentTarget }: { currentTarget: HTMLInputElement }) =>
      settleAfter(PAUSE_MS, currentTarget.value),
  };
  return { text, setText, field, settleNow: () => settleAfter(0, text) };
}
