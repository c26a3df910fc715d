import { Circle, CircleCheck } from "lucide-react";
import { Link } from "wouter";
import { cx } from "@/lib/cx";
import { formatNumber } from "@/lib/format";
import { Dialog, Stack, Time } from "@/ui";
import { Conditions, Ladder } from "./BadgeCard";
import styles from "./BadgeDialog.module.css";
import { coloursOf, Emblem, rankOf } from "./Emblem";
import type { Badge } from "./queries";

/** One badge in full: when each tier was reached, and the chats that did most for it. */
export function BadgeDialog({ badge, onClose }: { badge: Badge; onClose(): void }) {
  const { tiers, top_sessions, unlocked_at } = badge;
  const rank = rankOf(badge);
  return (
    <Dialog title={badge.name} onClose={onClose}>
      <Stack gap={24}>
        <div className={cx(styles.head, coloursOf(rank))}>
          <Emblem badge={badge} size="large" />
          <div>
            <p className={styles.rank}>
              <b>{rank}</b>{" "}
              {tiers.length === 0 && unlocked_at !== null && (
                <Time value={unlocked_at * 1000} format="date" />
              )}{" "}
              · {badge.category}
            </p>
            <p>{badge.description}</p>
          </div>
        </div>
        {tiers.length > 0 ? (
          <Stack gap={12}>
            <Ladder badge={badge} />
            <ol aria-label="Tiers" className={styles.rows}>
              {tiers.map(({ name, threshold, reached_at }) => (
                <li key={name} className={cx(styles.tier, coloursOf(reached_at ? name : "Locked"))}>
                  {reached_at ? <CircleCheck /> : <Circle />}
                  <b>{name}</b> <span>{formatNumber(threshold)}</span>{" "}
                  <small>{reached_at ? <Time value={reached_at} format="date" /> : "Not yet"}</small>
                </li>
              ))}
            </ol>
          </Stack>
        ) : (
          <Stack gap={12}>
            <p>{badge.criteria}</p>
            <Conditions badge={badge} />
          </Stack>
        )}
        {top_sessions.length > 0 && (
          <section aria-label="Chats that did most">
            <h3 className={styles.heading}>Chats that did most</h3>
            <ol className={styles.rows}>
              {top_sessions.map(({ session_id, title, value }) => (
                <li key={session_id}>
                  <Link href={`/t/${session_id}`} className={styles.chat}>
                    <span dir="auto" className="truncate">
                      {title}
                    </span>{" "}
                    <small>{badge.kind === "multi_condition" ? `${value}%` : formatNumber(value)}</small>
                  </Link>
                </li>
              ))}
            </ol>
          </section>
        )}
      </Stack>
    </Dialog>
  );
}
