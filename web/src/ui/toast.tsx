import { X } from "lucide-react";
import { useEffect, useState } from "react";
import { createPortal } from "react-dom";
import { createStore, useStore } from "@/lib/store";
import { openModals } from "./Modal";
import styles from "./toast.module.css";

const PLAIN_MS = 4000;
const WITH_ACTION_MS = 8000;
const MAX_SHOWN = 3;

interface Toast {
  id: number;
  message: string;
  action?: { label: string; run(): void };
}

const toasts = createStore<Toast[]>([]);
let lastId = 0;

/** Confirms something, or offers to undo it. An error belongs in a `Banner`, where it happened. */
export function toast(message: string, action?: Toast["action"]): void {
  const others = toasts.get().filter((other) => other.action || other.message !== message);
  toasts.set([...others, { id: ++lastId, message, action }].slice(-MAX_SHOWN));
}

function dismiss(id: number) {
  toasts.set(toasts.get().filter((other) => other.id !== id));
}

const raise = (element: HTMLElement | null) => element?.showPopover();

export function ToastHost() {
  const shown = useStore(toasts);
  const [held, setHeld] = useState(false);
  // Outside an open modal, a toast would be neither announced nor pressable.
  const host = useStore(openModals).at(-1) ?? document.body;
  if (held && shown.length === 0) setHeld(false);
  return createPortal(
    <div
      ref={raise}
      popover="manual"
      role="status"
      aria-atomic={false}
      className={styles.stack}
      onPointerEnter={() => setHeld(true)}
      onPointerLeave={() => setHeld(false)}
      onFocus={() => setHeld(true)}
      onBlur={() => setHeld(false)}
      onClickCapture={() => setHeld(false)}
    >
      {shown.map((each) => (
        <ToastView key={each.id} {...each} held={held} />
      ))}
    </div>,
    host,
  );
}

function ToastView({ id, message, action, held }: Toast & { held: boolean }) {
  useEffect(() => {
    if (held) return;
    const timer = setTimeout(() => dismiss(id), action ? WITH_ACTION_MS : PLAIN_MS);
    return () => clearTimeout(timer);
  }, [id, action, held]);

  return (
    <div className={styles.toast}>
      <span className={styles.message}>{message}</span>
      {action && (
        <button
          type="button"
          className={styles.button}
          onClick={() => {
            dismiss(id);
            action.run();
          }}
        >
          {action.label}
        </button>
      )}
      <button type="button" aria-label="Dismiss" className={styles.button} onClick={() => dismiss(id)}>
        <X />
      </button>
    </div>
  );
}
