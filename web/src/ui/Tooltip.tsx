import {
  cloneElement,
  type DOMAttributes,
  type ReactElement,
  useEffect,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { createPortal } from "react-dom";
import { keepAnchored } from "./anchoring";
import styles from "./Tooltip.module.css";

const SHOW_DELAY_MS = 450;
/** Time for the pointer to cross the gap to the tooltip. */
const HIDE_DELAY_MS = 80;

interface TooltipProps {
  label: string;
  shortcut?: string;
  /** One element that takes pointer and focus handlers. */
  children: ReactElement<DOMAttributes<Element>>;
}

/** A hint for the eye. Touch and screen readers never get it, so the child must say the same itself. */
export function Tooltip({ label, shortcut, children }: TooltipProps) {
  const [anchor, setAnchor] = useState<Element | null>(null);
  const tip = useRef<HTMLDivElement>(null);
  const timer = useRef<number>(undefined);

  function schedule(next: Element | null, delay: number) {
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => setAnchor(next), delay);
  }
  useEffect(() => () => clearTimeout(timer.current), []);

  useLayoutEffect(() => {
    if (!anchor || !tip.current) return;
    tip.current.showPopover();
    const release = keepAnchored(anchor, tip.current, "top");
    const hide = () => setAnchor(null);
    document.addEventListener("keydown", hide, true);
    return () => {
      release();
      document.removeEventListener("keydown", hide, true);
    };
  }, [anchor]);

  const own = children.props;
  const handlers: DOMAttributes<Element> = {
    onPointerEnter(event) {
      own.onPointerEnter?.(event);
      if (event.pointerType === "mouse") schedule(event.currentTarget, SHOW_DELAY_MS);
    },
    onPointerLeave(event) {
      own.onPointerLeave?.(event);
      schedule(null, HIDE_DELAY_MS);
    },
    onPointerDown(event) {
      own.onPointerDown?.(event);
      schedule(null, 0);
    },
    // Not on focus itself, which also comes back by script whenever a menu or a dialog closes.
    onKeyUp(event) {
      own.onKeyUp?.(event);
      if (event.key === "Tab") schedule(event.currentTarget, 0);
    },
    onBlur(event) {
      own.onBlur?.(event);
      schedule(null, 0);
    },
  };

  return (
    <>
      {cloneElement(children, handlers)}
      {anchor &&
        createPortal(
          <div
            ref={tip}
            popover="manual"
            aria-hidden
            className={styles.tooltip}
            onPointerEnter={() => clearTimeout(timer.current)}
            onPointerLeave={() => schedule(null, HIDE_DELAY_MS)}
          >
            {label}
            {shortcut && <span className={styles.shortcut}>{shortcut}</span>}
          </div>,
          anchor.closest("dialog") ?? document.body,
        )}
    </>
  );
}
