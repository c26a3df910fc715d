import { ChevronLeft } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink, Row } from "@/ui";
import styles from "./settings.module.css";

interface SubpageProps {
  /** The list that it was opened from. */
  parent: { href: string; label: string };
  title: string;
  meta?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

/** One item of a section, shown in place of the section's list. */
export function Subpage({ parent, title, meta, actions, children }: SubpageProps) {
  return (
    <>
      <div className={styles.subpage}>
        <ButtonLink href={parent.href} variant="ghost" size="small" icon={ChevronLeft} className={styles.up}>
          {parent.label}
        </ButtonLink>
        <Row>
          <Row className={styles.grow}>
            <h2 dir="auto">{title}</h2>
            {meta}
          </Row>
          {actions && <Row>{actions}</Row>}
        </Row>
      </div>
      {children}
    </>
  );
}
