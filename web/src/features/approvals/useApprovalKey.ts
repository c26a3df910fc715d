import { useEffect } from "react";
import { isSingleKey } from "@/lib/singleKeys";

/** `a` gives the focus to the pinned card, or else to each card in turn. */
export function useApprovalKey(): void {
  useEffect(() => {
    function onKey(event: KeyboardEvent) {
      if (event.key !== "a" || !isSingleKey(event)) return;
      const cards = [...document.querySelectorAll<HTMLElement>("[data-approval]")];
      const next = cards[(cards.indexOf(document.activeElement as HTMLElement) + 1) % cards.length];
      (document.querySelector<HTMLElement>("[data-pinned] > [data-approval]") ?? next)?.focus();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}
