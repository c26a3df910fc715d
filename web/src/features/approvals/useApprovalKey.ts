import { isSingleKey } from "@/lib/singleKeys";
import { useKeyDown } from "@/lib/useKeyDown";

/** `a` gives the focus to the pinned card, or else to each card in turn. Of several callers, only one acts. */
export function useApprovalKey(): void {
  useKeyDown((event) => {
    if (event.key !== "a" || !isSingleKey(event)) return;
    const cards = [...document.querySelectorAll<HTMLElement>("[data-approval]")];
    const next = cards[(cards.indexOf(document.activeElement as HTMLElement) + 1) % cards.length];
    if (!next) return;
    event.preventDefault();
    (document.querySelector<HTMLElement>("[data-pinned] > [data-approval]") ?? next).focus();
  });
}
