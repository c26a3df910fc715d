import { cx } from "@/lib/cx";
import styles from "./Emblem.module.css";
import { iconOf } from "./icons";
import type { Badge, Tier } from "./queries";

/** A hexagon with rounded corners, in a square of 48. */
const SHIELD =
  "M21 1.9a6 6 0 0 1 6 0l14.6 8.5a6 6 0 0 1 3 5.2v16.8a6 6 0 0 1-3 5.2L27 46.1a6 6 0 0 1-6 0L6.4 37.6a6 6 0 0 1-3-5.2V15.6a6 6 0 0 1 3-5.2z";

export type Rank = Tier | "Unlocked" | "Locked" | "Secret";

/** A badge of several conditions has no tier. */
export const rankOf = ({ tier, state }: Badge): Rank =>
  tier ?? ({ unlocked: "Unlocked", discovered: "Locked", secret: "Secret" } as const)[state];

/** The class that sets `--metal` and `--ink` for all within it. */
export const coloursOf = (rank: Rank) => styles[rank.toLowerCase()];

/** Decoration: the words beside it name the badge and its rank. */
export function Emblem({ badge, size }: { badge: Badge; size?: "small" | "large" }) {
  const Icon = iconOf(badge.icon);
  return (
    <span aria-hidden className={cx(styles.emblem, coloursOf(rankOf(badge)), size && styles[size])}>
      <svg aria-hidden viewBox="0 0 48 48" className={styles.shield}>
        <path d={SHIELD} />
        <path d={SHIELD} transform="translate(4.32 4.32) scale(.82)" />
      </svg>
      <Icon />
    </span>
  );
}
