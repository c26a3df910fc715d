import { useEffect } from "react";

/** Save stays in view on a long form, and the field that the server blames may not be. This goes to it. */
export function useRevealedError(error: unknown): void {
  useEffect(() => {
    if (error) document.querySelector<HTMLElement>("main [aria-invalid]")?.focus();
  }, [error]);
}
