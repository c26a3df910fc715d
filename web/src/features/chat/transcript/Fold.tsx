import { ChevronRight, type LucideIcon } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { DiffStat } from "@/code/DiffView";
import { parseDiff } from "@/code/diff";
import { cx } from "@/lib/cx";
import { useChat } from "../context";
import { useFold } from "./folds";
import styles from "./Steps.module.css";

interface FoldProps {
  id: string;
  icon: LucideIcon;
  label: ReactNode;
  isTrouble?: boolean;
  startsOpen?: boolean;
  /** Shown while it is closed. */
  preview?: ReactNode;
  children: ReactNode;
}

export function Fold({ id, icon: Icon, label, isTrouble, startsOpen, preview, children }: FoldProps) {
  const [isOpen, toggle] = useFold(useChat().folds, [id], startsOpen);
  const detail = isOpen ? children : preview;
  return (
    <>
      <button
        type="button"
        aria-expanded={isOpen}
        className={cx(styles.line, isTrouble && styles.failed)}
        onClick={toggle}
      >
        <Icon />
        {label}
        <ChevronRight className={cx(styles.chevron, styles.trailing)} />
      </button>
      {detail && <div className={styles.detail}>{detail}</div>}
    </>
  );
}

export function Stat({ diff }: { diff: string }) {
  const files = useMemo(() => parseDiff(diff), [diff]);
  const total = (side: "added" | "removed") => files.reduce((sum, file) => sum + file[side], 0);
  return <DiffStat added={total("added")} removed={total("removed")} />;
}
