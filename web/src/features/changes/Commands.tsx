import { Check, CircleDashed, X } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import type { Schemas } from "@/api";
import { cx } from "@/lib/cx";
import { formatCount } from "@/lib/format";
import { Button } from "@/ui";
import styles from "./Changes.module.css";
import { outcomeOf } from "./wording";

const LAST_SHOWN = 5;

/** The commands that were run, each leading to its output. Folded, it keeps the last few and all that failed. */
export function Commands({ commands }: { commands: Schemas["RanCommand"][] }) {
  const [isWhole, setIsWhole] = useState(false);
  const rows = commands.map((command, place) => ({ ...command, ...outcomeOf(command), place }));
  const shown = rows.filter(({ isGood, place }) => isWhole || !isGood || place >= rows.length - LAST_SHOWN);
  return (
    <>
      <ul aria-label="Commands" className={styles.commands}>
        {shown.map(({ session_id, number, command, text, isGood, place }) => (
          <li key={place}>
            <Link href={`/t/${session_id}#m${number}`} className={cx(isGood === false && styles.failed)}>
              {isGood ? <Check /> : isGood === false ? <X /> : <CircleDashed />}
              <code>{command}</code> <span>{text}</span>
            </Link>
          </li>
        ))}
      </ul>
      {shown.length < rows.length && (
        <Button variant="ghost" size="small" className={styles.more} onClick={() => setIsWhole(true)}>
          Show all {formatCount(rows.length, "command")}
        </Button>
      )}
    </>
  );
}
