import { ChevronRight, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { useIsPhone } from "@/lib/media";
import { NotFoundPage } from "./fallbacks";
import { NavLink } from "./Navigation";
import { Page } from "./Page";
import styles from "./SettingsLayout.module.css";

export interface Section {
  /** Its part of the address. */
  slug: string;
  label: string;
  icon: LucideIcon;
  group: string;
  content: ReactNode;
}

interface SettingsLayoutProps {
  title: string;
  /** The address of the list; a section is at `root/slug`. */
  root: string;
  /** Where a phone's back arrow leads from the list. */
  back?: string;
  sections: readonly Section[];
  slug: string | undefined;
}

/** Sections listed beside the chosen one on a desk. On a phone, the list and each section are pages. */
export function SettingsLayout({ title, root, back, sections, slug }: SettingsLayoutProps) {
  const isPhone = useIsPhone();
  const fallback = isPhone ? undefined : sections[0];
  const current = slug ? sections.find((section) => section.slug === slug) : fallback;
  if (slug && !current) return <NotFoundPage />;

  const groups = [...new Set(sections.map(({ group }) => group))];
  const list = (
    <nav aria-label={title} className={styles.list}>
      {groups.map((group) => (
        <div key={group} className={styles.group}>
          <p className={styles.heading}>{group}</p>
          {sections
            .filter((section) => section.group === group)
            .map((section) => (
              <NavLink
                key={section.slug}
                href={`${root}/${section.slug}`}
                label={section.label}
                icon={section.icon}
                current={section === current}
                hint={isPhone && <ChevronRight />}
              />
            ))}
        </div>
      ))}
    </nav>
  );

  if (isPhone) {
    return (
      <Page key={slug} title={current?.label ?? title} back={current ? root : back}>
        {current?.content ?? list}
      </Page>
    );
  }
  return (
    <Page title={title} layout="wide">
      <div className={styles.columns}>
        {list}
        <div key={current?.slug}>{current?.content}</div>
      </div>
    </Page>
  );
}
