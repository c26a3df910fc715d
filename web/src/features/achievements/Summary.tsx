import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { cx } from "@/lib/cx";
import { formatCount } from "@/lib/format";
import { Time } from "@/ui";
import { coloursOf, Emblem, type Rank, rankOf } from "./Emblem";
import { type Badge, summaryQuery } from "./queries";
import styles from "./Summary.module.css";
import { hrefOf, type View } from "./view";

const TIERS = ["Olympian", "Diamond", "Gold", "Silver", "Copper"] as const;
const RANKS: Rank[] = [...TIERS, "Unlocked"];
const RECENT = 3;

/** `badges` is the whole catalogue. */
export function Summary({ badges, view }: { badges: Badge[]; view: View }) {
  const totals = useQuery(summaryQuery).data;
  const counts = RANKS.map((rank) => ({ rank, count: badges.filter((it) => rankOf(it) === rank).length }));
  const held = counts.filter(({ count }) => count > 0);
  const unlocked = badges.filter((badge) => badge.unlocked);
  const top = TIERS.find((tier) => badges.some((badge) => badge.tier === tier));
  const recent = unlocked.toSorted((a, b) => (b.unlocked_at ?? 0) - (a.unlocked_at ?? 0));
  const nearest = badges.filter((it) => it.progress_pct > 0).sort((a, b) => b.progress_pct - a.progress_pct);
  const featured = (recent.length > 0 ? recent : nearest).slice(0, RECENT);
  return (
    <section aria-label="Summary" className={styles.summary}>
      <div className={styles.standing}>
        <Ring
          ranks={held.flatMap(({ rank, count }) => Array<Rank>(count).fill(rank))}
          total={badges.length}
        />
        <div className={styles.words}>
          <h2>
            {unlocked.length} of {badges.length} unlocked
          </h2>
          <p>
            {top && (
              <>
                Top tier <b className={coloursOf(top)}>{top}</b>.{" "}
              </>
            )}
            {totals &&
              totals.total_sessions > 0 &&
              `From ${formatCount(totals.total_sessions, "chat")} and ${formatCount(totals.total_tool_calls, "tool call")}.`}
            {totals?.total_sessions === 0 && unlocked.length === 0 && (
              <>
                Badges come as you work with the agent. <Link href="/import">Move in from Hermes</Link> to
                keep those that you have earned there.
              </>
            )}
          </p>
        </div>
        {held.length > 0 && (
          <ul aria-label="Badges by tier" className={styles.legend}>
            {held.map(({ rank, count }) => (
              <li key={rank} className={coloursOf(rank)}>
                <b>{count}</b> {rank === "Unlocked" ? "untiered" : rank}
              </li>
            ))}
          </ul>
        )}
      </div>
      {featured.length > 0 && (
        <div className={styles.recent}>
          <h3>{recent.length > 0 ? "Recent unlocks" : "Nearest to unlocking"}</h3>
          <ul>
            {featured.map((badge) => (
              <li key={badge.id}>
                <Link href={hrefOf(view, badge.id)}>
                  <Emblem badge={badge} size="small" />
                  <span className="truncate">{badge.name}</span>{" "}
                  <small>
                    {badge.unlocked_at === null ? (
                      `${badge.progress_pct}%`
                    ) : (
                      <Time value={badge.unlocked_at * 1000} format="date" />
                    )}
                  </small>
                </Link>
              </li>
            ))}
          </ul>
        </div>
      )}
    </section>
  );
}

/** One tick a badge, in its tier's colour, the best first. */
function Ring({ ranks, total }: { ranks: Rank[]; total: number }) {
  const places = Array.from({ length: total }, (_, place) => place);
  return (
    <svg aria-hidden viewBox="-50 -50 100 100" className={styles.ring}>
      {places.map((place) => {
        const rank = ranks[place];
        return (
          <path
            key={place}
            d="M0-48v9"
            transform={`rotate(${(360 * place) / total})`}
            className={cx(rank && styles.won, rank && coloursOf(rank))}
          />
        );
      })}
      <text dy="0.35em">{Math.floor((100 * ranks.length) / total)}%</text>
    </svg>
  );
}
