import { useInfiniteQuery } from "@tanstack/react-query";
import { BellOff, CircleAlert, Clock, Send, SkipForward } from "lucide-react";
import { Link } from "wouter";
import { Totals } from "@/features/changes/Totals";
import { excerptOf } from "@/features/inbox/excerpt";
import { CHANNEL_LABELS } from "@/features/notifications/wording";
import { Author } from "@/features/scopes/Author";
import { formatCost } from "@/lib/format";
import { formatStamp, useClock } from "@/lib/time";
import { LoadMore } from "@/shell";
import { Row, SettingsSection, SkeletonLines } from "@/ui";
import styles from "./Firings.module.css";
import { FixButton } from "./FixButton";
import { type Firing, firingsQuery, hrefOf, type Schedule } from "./queries";
import { RunStatus } from "./statuses";
import { clockIn, formatDue, zoneLabel, zoneOf } from "./times";
import { gapsOf } from "./wording";

const DELIVERY = {
  none: undefined,
  silent: ["Silent", BellOff],
  pending: ["Sending", Clock],
  delivered: ["Delivered", Send],
  failed: ["Not delivered", CircleAlert],
} as const;

interface FiringsProps {
  schedule: Schedule;
  canChange: boolean;
}

export function Firings({ schedule, canChange }: FiringsProps) {
  const pages = useInfiniteQuery(firingsQuery(schedule.id));
  const firings = pages.data?.pages.flatMap(({ items }) => items);
  const isElsewhere = schedule.timezone !== zoneOf(useClock());
  return (
    <SettingsSection
      title="History"
      description={isElsewhere && `Times are in ${zoneLabel(schedule.timezone)}.`}
    >
      {pages.isPending && <SkeletonLines />}
      {firings?.length === 0 && (
        <p className={styles.none}>No runs yet. Each will be a chat that you can read and continue.</p>
      )}
      {firings && firings.length > 0 && (
        <ul aria-label="History" className={styles.list}>
          {firings.map((firing) => (
            <FiringRow key={firing.run_id} {...{ firing, schedule, canChange }} />
          ))}
        </ul>
      )}
      <LoadMore pages={pages} />
    </SettingsSection>
  );
}

function FiringRow({ firing, schedule, canChange }: FiringsProps & { firing: Firing }) {
  const { run_id, due_at, status, error, output, delivery, deliveries, missed_since } = firing;
  const clock = clockIn(schedule.timezone, useClock());
  const text = error ?? (delivery === "silent" ? "" : excerptOf(output ?? ""));
  const gaps = gapsOf(firing, missed_since ? formatStamp(missed_since, clock) : undefined);
  return (
    <li>
      <Row>
        <Link href={hrefOf(schedule.id, run_id)} data-row className={styles.due}>
          <time dateTime={due_at}>{formatDue(due_at, clock)}</time>
        </Link>
        <RunStatus run={firing} />
      </Row>
      {text && (
        <p dir="auto" className={styles.output}>
          {text}
        </p>
      )}
      {gaps.map((gap) => (
        <p key={gap} className={styles.gap}>
          <SkipForward />
          {gap}
        </p>
      ))}
      {deliveries
        .filter((it) => it.error && it.status !== "delivered")
        .map(({ id, channel, target, error }) => (
          <p key={id} className={styles.undelivered}>
            <CircleAlert />
            {CHANNEL_LABELS[channel]}
            {target && ` to ${target}`}: {error}
          </p>
        ))}
      <Facts firing={firing} />
      {status === "failed" && canChange && (
        <div className={styles.fix}>
          <FixButton schedule={schedule} run={firing} />
        </div>
      )}
    </li>
  );
}

function Facts({ firing: { triggered_by, changes, usage, delivery } }: { firing: Firing }) {
  const [label, Icon] = DELIVERY[delivery] ?? [];
  return (
    <p className={styles.facts}>
      {triggered_by && (
        <span>
          Started by <Author of={{ author_id: triggered_by, by_agent: false }} />
        </span>
      )}
      {changes.files > 0 && (
        <span>
          <Totals {...changes} />
        </span>
      )}
      {usage.cost != null && <span>{formatCost(usage.cost)}</span>}
      {Icon && (
        <span className={styles.delivery}>
          <Icon />
          {label}
        </span>
      )}
    </p>
  );
}
