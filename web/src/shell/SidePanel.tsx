import { X } from "lucide-react";
import { type KeyboardEvent, type PointerEvent, type ReactNode, useState } from "react";
import { cx } from "@/lib/cx";
import { useIsWide } from "@/lib/media";
import { readStored, writeStored } from "@/lib/storage";
import { IconButton, Modal } from "@/ui";
import styles from "./SidePanel.module.css";

const WIDTH = { min: 320, initial: 420, max: 900, step: 24 };
const isNumber = (value: unknown) => typeof value === "number";
const clamp = (width: number) => Math.round(Math.min(WIDTH.max, Math.max(WIDTH.min, width)));

interface SidePanelProps {
  title: string;
  actions?: ReactNode;
  onClose(): void;
  children: ReactNode;
}

/**
 * Beside the page on a wide screen, over it on a narrower one, and the whole screen on a phone.
 * Keep whether it is open in the address, so that Back closes it.
 */
export function SidePanel({ title, actions, onClose, children }: SidePanelProps) {
  const isWide = useIsWide();
  const [width, setWidth] = useState(() => clamp(readStored("panel-width", isNumber) ?? WIDTH.initial));

  const content = (
    <>
      <div className={styles.header}>
        <h2 className={cx("truncate", styles.title)}>{title}</h2>
        {actions}
        <IconButton icon={X} label="Close panel" onClick={onClose} />
      </div>
      <div className={styles.body}>{children}</div>
    </>
  );
  if (!isWide) {
    return (
      <Modal shape="side" aria-label={title} onClose={onClose}>
        {content}
      </Modal>
    );
  }

  function resize(wanted: number) {
    setWidth(clamp(wanted));
    writeStored("panel-width", clamp(wanted));
  }
  return (
    <aside aria-label={title} className={styles.panel} style={{ width }}>
      <ResizeHandle width={width} onResize={resize} />
      {content}
    </aside>
  );
}

function ResizeHandle({ width, onResize }: { width: number; onResize(width: number): void }) {
  function onPointerMove(event: PointerEvent) {
    if (event.currentTarget.hasPointerCapture(event.pointerId)) onResize(window.innerWidth - event.clientX);
  }
  function onKeyDown({ key }: KeyboardEvent) {
    if (key === "ArrowLeft") onResize(width + WIDTH.step);
    if (key === "ArrowRight") onResize(width - WIDTH.step);
  }
  return (
    <hr
      tabIndex={0}
      aria-label="Panel width"
      aria-orientation="vertical"
      aria-valuenow={width}
      aria-valuemin={WIDTH.min}
      aria-valuemax={WIDTH.max}
      className={styles.handle}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={onPointerMove}
      onKeyDown={onKeyDown}
      onDoubleClick={() => onResize(WIDTH.initial)}
    />
  );
}
