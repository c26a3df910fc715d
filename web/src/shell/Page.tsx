import { ChevronLeft } from "lucide-react";
import { createContext, type ReactNode, use } from "react";
import { cx } from "@/lib/cx";
import { useIsPhone } from "@/lib/media";
import { useDocumentTitle } from "@/lib/useDocumentTitle";
import { IconLink, Logo } from "@/ui";
import styles from "./Page.module.css";

export const Notices = createContext<ReactNode>(null);

interface PageProps {
  /** The heading, and the browser tab's title. */
  title: string;
  /** Chips or other detail after the title. */
  meta?: ReactNode;
  actions?: ReactNode;
  /** Where a phone's back arrow leads. */
  back?: string;
  /** `column` scrolls a text-wide column and `wide` the full width; `fill` leaves both to the children. */
  layout?: "column" | "wide" | "fill";
  /** Stays at the bottom, above the keyboard, as wide as the column. */
  footer?: ReactNode;
  /** A `SidePanel`, while it is open. */
  panel?: ReactNode;
  children?: ReactNode;
}

/** The frame of every screen inside the shell. */
export function Page({ title, meta, actions, back, layout = "column", footer, panel, children }: PageProps) {
  const isPhone = useIsPhone();
  useDocumentTitle(title);
  return (
    <>
      <main tabIndex={-1} className={styles.page}>
        <header className={styles.header}>
          {isPhone && back && (
            <IconLink href={back} icon={ChevronLeft} label="Back" className={styles.back} />
          )}
          {title && <h1 className={styles.title}>{title}</h1>}
          {meta}
          <div className={styles.actions}>{actions}</div>
        </header>
        {use(Notices)}
        {layout === "fill" ? (
          <div className={styles.fill}>{children}</div>
        ) : (
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard
          <div tabIndex={0} className={styles.scroller}>
            <div className={cx(styles.content, layout === "column" && styles.column)}>{children}</div>
          </div>
        )}
        {footer && <div className={cx(styles.footer, styles.column)}>{footer}</div>}
      </main>
      {panel}
    </>
  );
}

/** The text-wide column, for a page with `layout="fill"` that scrolls by itself. */
export function PageColumn({ className, children }: { className?: string; children: ReactNode }) {
  return <div className={cx(styles.column, className)}>{children}</div>;
}

interface BarePageProps {
  title: string;
  description?: ReactNode;
  children: ReactNode;
}

/** One narrow column under the logo, for a route with `frame: "bare"`. */
export function BarePage({ title, description, children }: BarePageProps) {
  useDocumentTitle(title);
  return (
    <main className={styles.bare}>
      <div className={styles.bareColumn}>
        <header className={styles.bareHeader}>
          <Logo size={40} />
          <h1>{title}</h1>
          {description && <p>{description}</p>}
        </header>
        {children}
      </div>
    </main>
  );
}
