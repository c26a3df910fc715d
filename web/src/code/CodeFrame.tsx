import type { ReactNode } from "react";
import { cx } from "@/lib/cx";
import styles from "./CodeFrame.module.css";

interface CodeFrameProps {
  title: ReactNode;
  actions?: ReactNode;
  className?: string;
  children: ReactNode;
}

/** The titled box around code, a diff, output or a diagram. */
export function CodeFrame({ title, actions, className, children }: CodeFrameProps) {
  return (
    <div className={cx(styles.frame, className)}>
      <div className={styles.header}>
        <span className={styles.title}>{title}</span>
        {actions}
      </div>
      {children}
    </div>
  );
}

/** A row inside a frame that unfolds what was left out. */
export function UnfoldButton({ onClick, children }: { onClick(): void; children: ReactNode }) {
  return (
    <button type="button" className={styles.unfold} onClick={onClick}>
      {children}
    </button>
  );
}
