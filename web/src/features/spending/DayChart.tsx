import { type PointerEvent, useState } from "react";
import type { Schemas } from "@/api";
import settings from "@/features/settings/settings.module.css";
import { cx } from "@/lib/cx";
import { formatCount, formatTokens } from "@/lib/format";
import { indexAfterKey } from "@/lib/keyboard";
import { Card, Stack } from "@/ui";
import {
  amountOf,
  describeCost,
  formatAmount,
  type Measure,
  type Spent,
  scaleTop,
  tokensOf,
} from "./amounts";
import { Breakdown } from "./Breakdown";
import styles from "./DayChart.module.css";
import { daysIn, formatDay, formatShortDay } from "./days";

function describeDay(spent: Spent | undefined): string {
  if (!spent) return "Nothing was used";
  const cost = spent.cost == null ? "Cost unknown" : describeCost(spent);
  return `${cost} · ${formatTokens(tokensOf(spent))} tokens · ${formatCount(spent.calls, "call")}`;
}

/** A bar for each day. A pointer, a finger or the arrow keys choose the day whose figures stand above it. */
export function DayChart({ report, measure }: { report: Schemas["UsageReport"]; measure: Measure }) {
  const days = daysIn(report);
  const used = new Map(report.by_day.map((group) => [group.name, group]));
  const top = scaleTop(Math.max(...report.by_day.map((group) => amountOf(group, measure))));
  const [chosen, setChosen] = useState("");
  const day = days.includes(chosen) ? chosen : (report.by_day.at(-1)?.name ?? report.to);
  const index = days.indexOf(day);
  const choose = (at: number) => setChosen(days[Math.max(0, Math.min(at, days.length - 1))] ?? "");
  const isUnpriced = (spent?: Spent) => measure === "cost" && Boolean(spent?.unpriced_calls);
  const labelled = days.filter((_, at) => at === 0 || at === days.length - 1);

  function point({ clientX, currentTarget }: PointerEvent) {
    const { left, width } = currentTarget.getBoundingClientRect();
    choose(Math.floor(((clientX - left) / width) * days.length));
  }

  return (
    <Stack gap={8}>
      <Card>
        <p className={styles.readout}>
          <strong>{formatDay(day)}</strong> <span>{describeDay(used.get(day))}</span>
        </p>
        <div className={styles.chart}>
          <div aria-hidden className={styles.scale}>
            {top > 0 &&
              [top, top / 2, 0].map((amount) => <span key={amount}>{formatAmount(amount, measure)}</span>)}
          </div>
          <div
            role="slider"
            tabIndex={0}
            aria-label={measure === "cost" ? "Cost by day" : "Tokens by day"}
            aria-valuemin={1}
            aria-valuemax={days.length}
            aria-valuenow={index + 1}
            aria-valuetext={`${formatDay(day)}: ${describeDay(used.get(day))}`}
            className={styles.plot}
            onPointerDown={point}
            onPointerMove={point}
            onKeyDown={(event) => {
              const next = indexAfterKey(event.key, index, days.length, "horizontal");
              if (next === undefined) return;
              event.preventDefault();
              choose(next);
            }}
          >
            {days.map((each) => {
              const spent = used.get(each);
              const amount = spent ? amountOf(spent, measure) : 0;
              return (
                <div key={each} className={cx(styles.day, each === day && styles.chosen)}>
                  {isUnpriced(spent) && <span className={styles.unknown} />}
                  {amount > 0 && (
                    <span className={styles.bar} style={{ height: `${(100 * amount) / top}%` }} />
                  )}
                </div>
              );
            })}
          </div>
          <div aria-hidden className={styles.days}>
            {labelled.map((each) => (
              <span key={each}>{formatShortDay(each)}</span>
            ))}
          </div>
        </div>
        {isUnpriced(report.total) && (
          <p className={styles.legend}>
            <span className={styles.unknown} /> Also has calls whose price is unknown
          </p>
        )}
      </Card>
      <details className={settings.more}>
        <summary>Show as a table</summary>
        <Breakdown
          subject="Day"
          groups={report.by_day.map((group) => ({ ...group, name: formatDay(group.name) }))}
        />
      </details>
    </Stack>
  );
}
