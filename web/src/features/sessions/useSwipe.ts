import { type DOMAttributes, useRef, useState } from "react";

/** Less is a shaky tap. */
const START_PX = 12;
const COMMIT_PX = 88;

interface Swipes {
  left?(): void;
  right?(): void;
}

/** Follows a finger sideways. The element needs `touch-action: pan-y`, which leaves scrolling to the browser. */
export function useSwipe({ left, right }: Swipes) {
  const startX = useRef<number>(undefined);
  const hasMoved = useRef(false);
  const [offset, setOffset] = useState(0);
  const actionFor = (distance: number) => (distance < 0 ? left : right);

  function end() {
    startX.current = undefined;
    setOffset(0);
  }

  const handlers: DOMAttributes<Element> = {
    onPointerDown(event) {
      hasMoved.current = false;
      startX.current = event.pointerType === "touch" ? event.clientX : undefined;
    },
    onPointerMove(event) {
      if (startX.current === undefined) return;
      const distance = event.clientX - startX.current;
      hasMoved.current ||= Math.abs(distance) > START_PX;
      if (hasMoved.current) setOffset(actionFor(distance) ? distance : 0);
    },
    onPointerUp(event) {
      const distance = event.clientX - (startX.current ?? event.clientX);
      if (Math.abs(distance) >= COMMIT_PX) actionFor(distance)?.();
      end();
    },
    onPointerCancel: end,
  };
  return { offset, isArmed: Math.abs(offset) >= COMMIT_PX, handlers };
}
