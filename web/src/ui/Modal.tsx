import { type ComponentProps, type SyntheticEvent, useLayoutEffect, useRef } from "react";
import { createPortal } from "react-dom";
import { cx } from "@/lib/cx";
import { createStore } from "@/lib/store";
import { keepAnchored, type Placement } from "./anchoring";
import styles from "./Modal.module.css";

/** Bottom first. All that lies outside the last one is inert. */
export const openModals = createStore<HTMLDialogElement[]>([]);

interface ModalProps extends Omit<ComponentProps<"dialog">, "onClose" | "ref"> {
  shape: "centered" | "sheet" | "anchored" | "side";
  anchor?: Element;
  placement?: Placement;
  /** Without it, neither Escape nor the backdrop closes it. */
  onClose?(): void;
}

// React bubbles events out of a portal, into the row or form that happens to hold the opener.
const contain = (event: SyntheticEvent) => event.stopPropagation();

/**
 * The native modal `<dialog>` under every dialog, sheet, menu and picker; it is open while it is rendered.
 * The browser holds the focus inside, and closes it on Escape and on Android's Back.
 */
export function Modal({
  shape,
  anchor,
  placement = "bottom-start",
  onClose,
  className,
  ...rest
}: ModalProps) {
  const ref = useRef<HTMLDialogElement>(null);
  const pressedBackdrop = useRef(false);

  useLayoutEffect(() => {
    const dialog = ref.current;
    if (!dialog) return;
    const opener = document.activeElement;
    dialog.showModal();
    dialog.querySelector<HTMLElement>("[data-autofocus]")?.focus({ preventScroll: true });
    openModals.set([...openModals.get(), dialog]);
    return () => {
      openModals.set(openModals.get().filter((other) => other !== dialog));
      dialog.close();
      if (opener instanceof HTMLElement) opener.focus({ preventScroll: true });
    };
  }, []);

  useLayoutEffect(() => {
    if (anchor && ref.current) return keepAnchored(anchor, ref.current, placement);
  }, [anchor, placement]);

  return createPortal(
    <dialog
      ref={ref}
      tabIndex={-1}
      className={cx(styles.modal, styles[shape], className)}
      onCancel={(event) => {
        contain(event);
        // A dismissed file chooser sends a `cancel` of its own.
        if (event.target !== event.currentTarget) return;
        event.preventDefault();
        onClose?.();
      }}
      onClose={(event) => {
        contain(event);
        // Browsers let a page refuse only one Escape in a row.
        if (event.currentTarget.open || !event.currentTarget.isConnected) return;
        event.currentTarget.showModal();
      }}
      onPointerDown={(event) => {
        contain(event);
        // Otherwise a text selection that ends outside would count as a click there.
        pressedBackdrop.current =
          event.target === event.currentTarget && isOutside(event.currentTarget, event);
      }}
      onClick={(event) => {
        contain(event);
        if (pressedBackdrop.current && event.target === event.currentTarget) onClose?.();
      }}
      onKeyDown={contain}
      onSubmit={contain}
      {...rest}
    />,
    document.body,
  );
}

function isOutside(element: Element, { clientX, clientY }: { clientX: number; clientY: number }): boolean {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  return clientX < left || clientX > right || clientY < top || clientY > bottom;
}
