import { type LucideIcon, SquarePen } from "lucide-react";
import type { ComponentType, ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { cx } from "@/lib/cx";
import { IconLink, Logo } from "@/ui";
import styles from "./Navigation.module.css";

export interface Destination {
  href: string;
  label: string;
  icon: LucideIcon;
  /** Leaves it out of the other layout. A phone has room for five tabs. */
  only?: "desk" | "phone";
  /** Screens without a tab of their own that are reached through this one. */
  leadsTo?: string[];
  /** A shortcut, shown in the sidebar. */
  hint?: ReactNode;
  /** Draws a `NavCount`. */
  count?: ComponentType;
}

const MAX_COUNT = 99;

/** `meaning` follows the number, for screen readers. */
export function NavCount({ count, meaning }: { count: number; meaning: string }) {
  if (count === 0) return null;
  return (
    <span className={styles.count}>
      {count > MAX_COUNT ? `${MAX_COUNT}+` : count} <span className="visually-hidden">{meaning}</span>
    </span>
  );
}

function useCurrent(...hrefs: string[]): "page" | undefined {
  const [location] = useLocation();
  return hrefs.some((href) => location === href || location.startsWith(`${href}/`)) ? "page" : undefined;
}

/** A row of the sidebar or of a list of sections. */
export function NavLink({
  href,
  label,
  icon: Icon,
  hint,
  count: Count,
  current,
}: Destination & { current?: boolean }) {
  const byLocation = useCurrent(href);
  return (
    <Link href={href} aria-current={current ? "page" : byLocation} className={styles.link}>
      <Icon />
      <span className={cx("truncate", styles.label)}>{label}</span>
      {Count && <Count />}
      {hint && <span className={styles.hint}>{hint}</span>}
    </Link>
  );
}

interface SidebarProps {
  destinations: readonly Destination[];
  skip: ReactNode;
  footer?: ReactNode;
  children?: ReactNode;
}

/** On the home page already, the link would otherwise seem to do nothing. */
const focusComposer = () => document.querySelector<HTMLElement>("main textarea")?.focus();

export function Sidebar({ destinations, skip, footer, children }: SidebarProps) {
  return (
    <nav aria-label="Main" className={styles.sidebar}>
      {skip}
      <Link href="/" className={styles.brand}>
        <Logo />
        Stoa
      </Link>
      <IconLink
        href="/"
        icon={SquarePen}
        label="New chat"
        className={styles.compose}
        onClick={focusComposer}
      />
      <div className={styles.links}>
        {destinations.map((each) => each.only !== "phone" && <NavLink key={each.href} {...each} />)}
      </div>
      <div className={styles.content}>{children}</div>
      {footer && <div className={styles.footer}>{footer}</div>}
    </nav>
  );
}

export function TabBar({ destinations }: { destinations: readonly Destination[] }) {
  const tabs = destinations.filter(({ only }) => only !== "desk");
  if (tabs.length === 0) return null;
  return (
    <nav aria-label="Main" className={styles.tabBar}>
      {tabs.map((tab) => (
        <Tab key={tab.href} {...tab} />
      ))}
    </nav>
  );
}

function Tab({ href, leadsTo = [], label, icon: Icon, count: Count }: Destination) {
  return (
    <Link href={href} aria-current={useCurrent(href, ...leadsTo)} className={styles.tab}>
      <Icon />
      {label}
      {Count && <Count />}
    </Link>
  );
}
