import type { ComponentProps } from "react";
import { cx } from "@/lib/cx";
import styles from "./Layout.module.css";

type BoxProps = ComponentProps<"div"> & { gap?: 4 | 8 | 12 | 16 | 24 | 32 };

export function Stack({ gap = 16, className, style, ...rest }: BoxProps) {
  return (
    <div className={cx(styles.stack, className)} style={{ gap: `var(--space-${gap})`, ...style }} {...rest} />
  );
}

/** Side by side, wrapping when there is no room. */
export function Row({ gap = 8, className, style, ...rest }: BoxProps) {
  return (
    <div className={cx(styles.row, className)} style={{ gap: `var(--space-${gap})`, ...style }} {...rest} />
  );
}

export function Card({ className, ...rest }: ComponentProps<"div">) {
  return <div className={cx(styles.card, className)} {...rest} />;
}
