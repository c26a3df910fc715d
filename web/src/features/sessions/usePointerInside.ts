import { type RefObject, useEffect, useState } from "react";

/** Whether the mouse is over an element, or in a menu opened from it. Typing elsewhere counts as leaving. */
export function usePointerInside(element: RefObject<Element | null>): boolean {
  const [isInside, setIsInside] = useState(false);
  useEffect(() => {
    const ended = new AbortController();
    const options = { signal: ended.signal, capture: true };
    const isWithin = ({ target }: Event) => Boolean(element.current?.contains(target as Node));
    const isInDialog = ({ target }: Event) => target instanceof Element && target.closest("dialog") !== null;

    // The element's own `pointerleave` never comes if a menu closes with the mouse somewhere else.
    document.addEventListener(
      "pointermove",
      (event) => isInDialog(event) || setIsInside(event.pointerType === "mouse" && isWithin(event)),
      options,
    );
    document.addEventListener("pointerout", (event) => event.relatedTarget || setIsInside(false), options);
    document.addEventListener(
      "keydown",
      (event) => isInDialog(event) || isWithin(event) || setIsInside(false),
      options,
    );
    return () => ended.abort();
  }, [element]);
  return isInside;
}
