import { type LucideIcon, X } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { cx } from "@/lib/cx";
import styles from "./Chip.module.css";
import tones from "./tones.module.css";

interface ChipProps {
  tone?: "neutral" | "accent" | "ok" | "warn" | "danger";
  icon?: LucideIcon;
  remove?: { label: string; run(): void };
  className?: string;
  children: ReactNode;
}

/** A status or a label. A status needs an icon and a word, not colour alone. */
export function Chip({ tone = "neutral", icon: Icon, remove, className, children }: ChipProps) {
  return (
    <span className={cx(styles.chip, tones[tone], className)}>
      {Icon && <Icon />}
      <span className="truncate">{children}</span>
      {remove && (
        <button type="button" aria-label={remove.label} className={styles.remove} onClick={remove.run}>
          <X />
        </button>
      )}
    </span>
  );
}

type FilterChipProps = ComponentProps<"button"> & { pressed: boolean; leading?: ReactNode };

export function FilterChip({ pressed, leading, className, children, ...button }: FilterChipProps) {
  return (
    <button
      type="button"
      aria-pressed={pressed}
      className={cx(styles.chip, styles.filter, className)}
      {...button}
    >
      {leading}
      <span className="truncate">{children}</span>
    </button>
  );
}

export function Kbd({ children }: { children: ReactNode }) {
  return <kbd className={styles.key}>{children}</kbd>;
}
