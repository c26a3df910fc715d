import { type RefObject, useLayoutEffect } from "react";

/** Grows a field with its text, in browsers that lack `field-sizing`. */
export function useFittedHeight(field: RefObject<HTMLTextAreaElement | null>, text: string): void {
  useLayoutEffect(() => {
    const area = field.current;
    if (!area || CSS.supports("field-sizing", "content")) return;
    area.style.height = "";
    if (text) area.style.height = `${area.scrollHeight}px`;
  }, [field, text]);
}
