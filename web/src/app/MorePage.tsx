import { ChevronRight } from "lucide-react";
import { NavLink, Page } from "@/shell";
import styles from "./MorePage.module.css";
import { MORE } from "./more";

/** What a phone has no tab for. */
export default function MorePage() {
  return (
    <Page title="More">
      <nav aria-label="More" className={styles.list}>
        {MORE.map((place) => (
          <NavLink key={place.href} {...place} hint={<ChevronRight />} />
        ))}
      </nav>
    </Page>
  );
}
