import { type ReactNode, useState } from "react";
import { printable } from "@/features/files/paths";
import { formatCount, formatNumber } from "@/lib/format";
import { Button } from "@/ui";
import styles from "./Audit.module.css";
import type { Report } from "./queries";
import { storedName } from "./wording";

/** A profile can have ten thousand skills. */
const STEP = 100;

export function Sources({ report: { sources, skipped } }: { report: Report }) {
  return (
    <>
      <Fold title="Skipped" items={skipped} isOpen>
        {({ subject, reason }) => (
          <li key={subject + reason}>
            {printable(subject)} <span>{reason}</span>
          </li>
        )}
      </Fold>
      <Fold title="Sources read" items={sources}>
        {({ path, kind, lines }) => (
          <li key={kind + path}>
            {storedName(kind) ?? printable(path)} <span>{formatCount(lines, "line")}</span>
          </li>
        )}
      </Fold>
    </>
  );
}

interface FoldProps<Item> {
  title: string;
  items: Item[];
  isOpen?: boolean;
  children(item: Item): ReactNode;
}

function Fold<Item>({ title, items, isOpen, children }: FoldProps<Item>) {
  const [limit, setLimit] = useState(STEP);
  if (items.length === 0) return null;
  return (
    <details open={isOpen} className={styles.fold}>
      <summary>
        {title} ({formatNumber(items.length)})
      </summary>
      <ul>{items.slice(0, limit).map(children)}</ul>
      {items.length > limit && (
        <Button size="small" onClick={() => setLimit(limit + STEP)}>
          Show more
        </Button>
      )}
    </details>
  );
}
