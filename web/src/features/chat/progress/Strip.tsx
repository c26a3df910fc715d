import { ChevronRight, type LucideIcon } from "lucide-react";
import { type ReactNode, useState } from "react";
import styles from "./Progress.module.css";

interface StripProps {
  label: string;
  icon: LucideIcon;
  tone: "accent" | "warn" | "ok";
  title: string;
  facts: string;
  /** Follows the facts while it is closed. */
  gist?: string;
  actions?: ReactNode;
  children: ReactNode;
}

/** A line above the composer that opens to more. */
export function Strip({ label, icon: Icon, tone, title, facts, gist, actions, children }: StripProps) {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <section aria-label={label}>
      <div className={styles.head}>
        <button
          type="button"
          aria-expanded={isOpen}
          className={styles.toggle}
          onClick={() => setIsOpen(!isOpen)}
        >
          <Icon color={`var(--${tone})`} />
          <span className={styles.words}>
            <span className="truncate">{isOpen ? label : title}</span>{" "}
            <small className="truncate">{gist && !isOpen ? `${facts} · ${gist}` : facts}</small>
          </span>
          <ChevronRight />
        </button>
        {actions}
      </div>
      {isOpen && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard
        <div tabIndex={0} className={styles.body}>
          {children}
        </div>
      )}
    </section>
  );
}
