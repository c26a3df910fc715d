import type { CSSProperties } from "react";
import { cx } from "@/lib/cx";
import styles from "./Loading.module.css";

/** Without a label it is decoration, for when the words beside it already say what is going on. */
export function Spinner({ label }: { label?: string }) {
  return label ? (
    <span role="img" aria-label={label} className={styles.spinner} />
  ) : (
    <span className={styles.spinner} />
  );
}

/** Holds the place of something that is loading. It shows only if the wait lasts. */
function Skeleton({ width, height }: Pick<CSSProperties, "width" | "height">) {
  return <span className={styles.skeleton} style={{ width, height }} />;
}

const LINE_WIDTHS = ["72%", "90%", "56%", "81%", "64%"];

export function SkeletonLines({ count = 3, className }: { count?: number; className?: string }) {
  const lines = Array.from({ length: count }, (_, index) => index);
  return (
    <div role="status" aria-label="Loading" className={cx(styles.lines, className)}>
      {lines.map((line) => (
        <Skeleton key={line} width={LINE_WIDTHS[line % LINE_WIDTHS.length]} />
      ))}
    </div>
  );
}

interface ProgressProps {
  label: string;
  /** From 0 to 1. */
  value: number;
}

export function Progress({ label, value }: ProgressProps) {
  return <progress aria-label={label} value={value} className={styles.progress} />;
}

/** How full something is, at the size of an icon. */
export function ProgressRing({
  label,
  value,
  tone = "accent",
}: ProgressProps & { tone?: "accent" | "warn" | "danger" }) {
  const percent = Math.round(Math.min(1, Math.max(0, value)) * 100);
  return (
    <svg role="img" aria-label={`${label}: ${percent}%`} viewBox="0 0 16 16" className={styles.ring}>
      <circle cx="8" cy="8" r="6.5" stroke="var(--line-strong)" />
      <circle
        cx="8"
        cy="8"
        r="6.5"
        stroke={`var(--${tone})`}
        pathLength="100"
        strokeDasharray={`${percent} 100`}
      />
    </svg>
  );
}
