import { useEffectEvent, useLayoutEffect } from "react";
import { isSingleKey } from "./singleKeys";

/** Hears every key that reaches the window, for as long as the component is drawn. */
export function useKeyDown(listener: (event: KeyboardEvent) => void): void {
  const onKey = useEffectEvent(listener);
  // A plain effect may run after the first paint, and would miss a key pressed on sight.
  useLayoutEffect(() => {
    const hear = (event: KeyboardEvent) => onKey(event);
    addEventListener("keydown", hear);
    return () => removeEventListener("keydown", hear);
  }, []);
}

/** Makes a letter alone a shortcut. */
export function useSingleKey(key: string, act: () => void): void {
  useKeyDown((event) => event.key === key && isSingleKey(event) && act());
}
