import { useSingleKey } from "@/lib/useKeyDown";

/** `a` gives the focus to the pinned card, or else to each card in turn. */
export function useApprovalKey(): void {
  useSingleKey("a", () => {
    const cards = [...document.querySelectorAll<HTMLElement>("[data-approval]")];
    const next = cards[(cards.indexOf(document.activeElement as HTMLElement) + 1) % cards.length];
    (document.querySelector<HTMLElement>("[data-pinned] > [data-approval]") ?? next)?.focus();
  });
}
