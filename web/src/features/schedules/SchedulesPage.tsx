import { useQuery } from "@tanstack/react-query";
import { CalendarClock, Plus } from "lucide-react";
import { Link } from "wouter";
import { ByOwner, OwnedRow } from "@/features/scopes/ByOwner";
import { useMe } from "@/features/users/useMe";
import { useIsPhone } from "@/lib/media";
import { formatAgo, useClock } from "@/lib/time";
import { FailedPage, LoadingPage, Page } from "@/shell";
import { ButtonLink, EmptyState, IconLink, Row, Stack } from "@/ui";
import { useCanChange } from "./actions";
import { Heartbeat, StoppedScheduler } from "./Heartbeat";
import { hrefOf, type Schedule, schedulesQuery } from "./queries";
import { ScheduleMenu } from "./ScheduleMenu";
import styles from "./Schedules.module.css";
import { RunStatus, ScheduleStatus } from "./statuses";
import { TEMPLATES } from "./templates";
import { formatDue, zoneLabel, zoneOf } from "./times";

const CREATE = { href: "/schedules/new", icon: Plus };

export default function SchedulesPage() {
  const schedules = useQuery(schedulesQuery);
  const me = useMe();
  const isPhone = useIsPhone();
  if (schedules.isPending) return <LoadingPage />;
  if (!schedules.data) return <FailedPage error={schedules.error} onRetry={schedules.refetch} />;
  const items = schedules.data.map((it) => ({
    ...it,
    scope: { kind: it.project_id ? "project" : "user", id: it.project_id ?? me.id } as const,
  }));
  const create = (
    <ButtonLink variant="primary" {...CREATE}>
      New schedule
    </ButtonLink>
  );
  return (
    <Page
      title="Schedules"
      back="/more"
      actions={items.length > 0 && (isPhone ? <IconLink label="New schedule" {...CREATE} /> : create)}
    >
      <Stack gap={24}>
        <StoppedScheduler />
        {items.length > 0 ? (
          <ByOwner items={items} heading="h2">
            {(schedule) => <ScheduleRow key={schedule.id} schedule={schedule} />}
          </ByOwner>
        ) : (
          <div>
            <EmptyState icon={CalendarClock} title="No schedules yet" action={create}>
              A schedule has the agent do something at set times, and tells you the result.
            </EmptyState>
            <Templates />
          </div>
        )}
        <Heartbeat />
      </Stack>
    </Page>
  );
}

function ScheduleRow({ schedule }: { schedule: Schedule }) {
  const { id, name, meaning, timezone, next_run_at, last_run } = schedule;
  const clock = useClock();
  const isElsewhere = timezone !== zoneOf(clock);
  const facts = [
    next_run_at && `Next: ${formatDue(next_run_at, clock)}${isElsewhere ? " your time" : ""}`,
    last_run && `Last run: ${formatAgo(last_run.due_at, clock)}`,
  ];
  return (
    <OwnedRow
      href={hrefOf(id)}
      name={name}
      chips={
        <Row gap={4}>
          <ScheduleStatus schedule={schedule} />
          {last_run && last_run.status !== "succeeded" && <RunStatus run={last_run} />}
        </Row>
      }
      description={isElsewhere ? `${meaning} (${zoneLabel(timezone)})` : meaning}
      meta={facts.filter(Boolean).join(" · ") || "No runs yet"}
      menu={useCanChange(schedule) && <ScheduleMenu schedule={schedule} inList />}
    />
  );
}

function Templates() {
  return (
    <section aria-label="Templates" className={styles.templates}>
      <h2>Or start from a template</h2>
      <ul>
        {Object.entries(TEMPLATES).map(([key, { icon: Icon, summary, values }]) => (
          <li key={key}>
            <Link href={`${CREATE.href}?template=${key}`} data-row>
              <Icon />
              <b>{values.name}</b> <span>{summary}</span>
            </Link>
          </li>
        ))}
      </ul>
    </section>
  );
}
