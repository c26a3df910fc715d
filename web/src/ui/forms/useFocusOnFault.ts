import { useEffect, useRef } from "react";

/** For a form so long that the field at fault may be a screen above its button. The ref goes around the fields. */
export function useFocusOnFault(error: unknown) {
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (error) frame.current?.querySelector<HTMLElement>("[aria-invalid]")?.focus();
  }, [error]);
  return frame;
}
