/** Less than this is a browser's toolbar, not a keyboard. */
const MIN_KEYBOARD_HEIGHT = 120;

/**
 * Keeps `--viewport-top` and `--viewport-height` on the part of the page that can be seen. iOS lays its
 * keyboard over the page and scrolls it, without changing the size of anything that CSS can measure.
 */
export function followVisualViewport(): void {
  const viewport = window.visualViewport;
  if (!viewport) return;
  const root = document.documentElement;

  const update = () => {
    // Pinching shrinks the visual viewport too, and must not squeeze the layout.
    const isZoomed = viewport.scale > 1.01;
    const hiddenHeight = isZoomed ? 0 : root.clientHeight - viewport.height;
    const isCovered = hiddenHeight > 1;
    root.style.setProperty("--viewport-top", isCovered ? `${viewport.offsetTop}px` : "");
    root.style.setProperty("--viewport-height", isCovered ? `${viewport.height}px` : "");
    root.toggleAttribute("data-keyboard", hiddenHeight > MIN_KEYBOARD_HEIGHT);
  };
  viewport.addEventListener("resize", update);
  viewport.addEventListener("scroll", update);
  update();
}
