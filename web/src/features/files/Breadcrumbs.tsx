import { ChevronRight } from "lucide-react";
import type { UIEvent } from "react";
import type { Browsing } from "./browsing";
import styles from "./files.module.css";
import { ancestorsOf, nameOf, printable } from "./paths";

/** A path that is too long for its place shows its end, and scrolls. */
const showEnd = (list: HTMLElement | null) => list?.scrollTo({ left: list.scrollWidth });

const markCut = ({ currentTarget: list }: UIEvent<HTMLElement>) =>
  list.toggleAttribute("data-cut", list.scrollLeft > 0);

export function Breadcrumbs({ browsing: { place, go } }: { browsing: Browsing }) {
  const labelOf = (each: string) => <bdi>{each ? printable(nameOf(each)) : "All files"}</bdi>;
  return (
    <nav aria-label="Path" className={styles.crumbs}>
      <ol key={place} ref={showEnd} onScroll={markCut}>
        {(place ? ["", ...ancestorsOf(place)] : []).map((folder) => (
          <li key={folder}>
            <button type="button" className="truncate" onClick={() => go(folder)}>
              {labelOf(folder)}
            </button>
            <ChevronRight />
          </li>
        ))}
        <li aria-current="page">
          <h2 className="truncate">{labelOf(place)}</h2>
        </li>
      </ol>
    </nav>
  );
}
