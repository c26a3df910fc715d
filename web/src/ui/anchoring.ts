import { autoUpdate, computePosition, flip, offset, type Placement, shift, size } from "@floating-ui/dom";

export type { Placement };

const GAP = 6;
const SCREEN_MARGIN = 8;

/**
 * Keeps a fixed element beside its anchor and on the screen, until the returned function is called.
 * Its styles are given `--available-height` and `--anchor-width`.
 */
export function keepAnchored(anchor: Element, floating: HTMLElement, placement: Placement): () => void {
  const padding = SCREEN_MARGIN;
  const middleware = [
    offset(GAP),
    flip({ padding }),
    shift({ padding }),
    size({
      padding,
      apply({ availableHeight, rects }) {
        floating.style.setProperty("--available-height", `${availableHeight}px`);
        floating.style.setProperty("--anchor-width", `${rects.reference.width}px`);
      },
    }),
  ];
  return autoUpdate(anchor, floating, async () => {
    // A row's actions may be hidden while their menu is open; the menu then stays where it is.
    if (anchor.getClientRects().length === 0) return;
    const { x, y } = await computePosition(anchor, floating, { strategy: "fixed", placement, middleware });
    floating.style.left = `${x}px`;
    floating.style.top = `${y}px`;
  });
}
