import { Check, MessageSquare } from "lucide-react";
import { Link } from "wouter";
import { cx } from "@/lib/cx";
import { formatNumber } from "@/lib/format";
import { Time } from "@/ui";
import styles from "./Badge.module.css";
import { coloursOf, Emblem, type Rank, rankOf } from "./Emblem";
import type { Badge } from "./queries";

/** `href` opens the badge. A secret has no more to show. */
export function BadgeCard({ badge, href }: { badge: Badge; href: string }) {
  const { name, description, evidence, unlocked_at, state } = badge;
  const rank = rankOf(badge);
  return (
    <li data-state={state} className={cx(styles.card, coloursOf(rank))}>
      <div className={styles.head}>
        <Emblem badge={badge} />
        <div>
          <h3>
            {state === "secret" ? (
              "A secret badge"
            ) : (
              <Link href={href} data-row className={styles.name}>
                {name}
              </Link>
            )}
          </h3>
          <p className={styles.meta}>
            <b>{rank}</b> · {badge.category}
          </p>
        </div>
      </div>
      <p className={styles.description}>{description}</p>
      <Ladder badge={badge} />
      <Conditions badge={badge} />
      {(evidence || unlocked_at) && (
        <p className={styles.foot}>
          {evidence && (
            <Link href={`/t/${evidence.session_id}`}>
              <MessageSquare />
              <span dir="auto" className="truncate">
                {evidence.title}
              </span>
            </Link>
          )}
          {unlocked_at !== null && (
            <span className={styles.date}>
              <span className="visually-hidden">Unlocked on </span>
              <Time value={unlocked_at * 1000} format="date" />
            </span>
          )}
        </p>
      )}
    </li>
  );
}

/** Decoration for the figures beside it. */
function Bar({ rank, percent }: { rank: Rank; percent: number }) {
  return (
    <span className={cx(styles.bar, coloursOf(rank))}>
      <span style={{ width: `${Math.min(100, percent)}%` }} />
    </span>
  );
}

/** One bar a tier, filled as far as the count has come. */
export function Ladder({ badge }: { badge: Badge }) {
  const { tiers, next_tier, next_threshold, progress, progress_pct, unit } = badge;
  if (tiers.length === 0) return null;
  return (
    <div>
      <p className={styles.figures}>
        <span>
          <b>{formatNumber(progress)}</b> {unit}
        </span>{" "}
        <span>{next_tier ? `${next_tier} at ${formatNumber(next_threshold ?? 0)}` : "Top tier"}</span>
      </p>
      <div className={styles.ladder}>
        {tiers.map(({ name, reached_at }) => (
          <Bar key={name} rank={name} percent={reached_at ? 100 : name === next_tier ? progress_pct : 0} />
        ))}
      </div>
    </div>
  );
}

export function Conditions({ badge }: { badge: Badge }) {
  if (badge.requirements.length === 0) return null;
  return (
    <ul aria-label="Conditions" className={styles.conditions}>
      {badge.requirements.map(({ metric, unit, value, gte }) => (
        <li key={metric}>
          <p className={styles.figures}>
            <span>
              <b>{formatNumber(value)}</b> {unit}
            </span>{" "}
            <span>
              {value >= gte && <Check aria-label="Met:" role="img" />} {formatNumber(gte)} needed
            </span>
          </p>
          <Bar rank={value >= gte ? "Unlocked" : "Locked"} percent={(100 * value) / gte} />
        </li>
      ))}
    </ul>
  );
}
