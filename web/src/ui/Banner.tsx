import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert, X } from "lucide-react";
import type { ReactNode } from "react";
import { cx } from "@/lib/cx";
import styles from "./Banner.module.css";
import { IconButton } from "./Button";
import tones from "./tones.module.css";

const ICONS = { accent: Info, ok: CircleCheck, warn: TriangleAlert, danger: CircleAlert };

interface BannerProps {
  tone?: keyof typeof ICONS;
  icon?: LucideIcon;
  title?: string;
  /** Small buttons, such as Retry or View. */
  action?: ReactNode;
  /** Technical text, folded away. */
  details?: string;
  /** A strip from edge to edge, for news about the whole page. */
  bar?: boolean;
  onDismiss?(): void;
  className?: string;
  children?: ReactNode;
}

export function Banner(props: BannerProps) {
  const {
    tone = "accent",
    icon: Icon = ICONS[tone],
    title,
    action,
    details,
    bar,
    onDismiss,
    className,
  } = props;
  return (
    <div
      role={tone === "danger" ? "alert" : "status"}
      className={cx(styles.banner, tones[tone], bar && styles.bar, className)}
    >
      <Icon className={styles.icon} />
      <div className={styles.content}>
        <div className={styles.text}>
          {title && <strong className={styles.title}>{title}</strong>}
          {props.children}
          {details && (
            <details className={styles.details}>
              <summary>Details</summary>
              <pre>{details}</pre>
            </details>
          )}
        </div>
        {action && <div className={styles.actions}>{action}</div>}
      </div>
      {onDismiss && <IconButton icon={X} label="Dismiss" size="small" onClick={onDismiss} />}
    </div>
  );
}
