import { useMutation, useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { useLocation, useParams } from "wouter";
import { ApiError } from "@/api";
import { useIsPhone } from "@/lib/media";
import { FailedPage, LoadingPage, NotFoundPage, Page } from "@/shell";
import { Banner, Button, ButtonLink, IconButton, Stack } from "@/ui";
import { runNow, togglePaused, useCanChange } from "./actions";
import { Firings } from "./Firings";
import { StoppedScheduler } from "./Heartbeat";
import { hrefOf, type Schedule, scheduleQuery } from "./queries";
import { ScheduleMenu } from "./ScheduleMenu";
import { Summary } from "./Summary";
import { needsPerson } from "./statuses";
import { pauseOf } from "./wording";

export default function SchedulePage() {
  const { id } = useParams<{ id: string }>();
  const { data, error, refetch } = useQuery(scheduleQuery(id));
  if (error instanceof ApiError && [400, 404].includes(error.status)) return <NotFoundPage />;
  if (data) return <Contents key={id} schedule={data} />;
  return error ? <FailedPage error={error} onRetry={refetch} /> : <LoadingPage />;
}

function Contents({ schedule }: { schedule: Schedule }) {
  const canChange = useCanChange(schedule);
  const actions = (
    <>
      <RunNow schedule={schedule} />
      <ScheduleMenu schedule={schedule} />
    </>
  );
  return (
    <Page title={schedule.name} back="/schedules" actions={canChange && actions}>
      <Stack gap={32}>
        <Stack gap={12}>
          {schedule.status === "active" && <StoppedScheduler />}
          {schedule.status === "paused" && <Paused schedule={schedule} canChange={canChange} />}
          <Parked schedule={schedule} />
          <Summary schedule={schedule} canChange={canChange} />
        </Stack>
        <Firings schedule={schedule} canChange={canChange} />
      </Stack>
    </Page>
  );
}

function RunNow({ schedule }: { schedule: Schedule }) {
  const [, navigate] = useLocation();
  const run = useMutation({ mutationFn: () => runNow(schedule, navigate) });
  const button = { icon: Play, busy: run.isPending, onClick: () => run.mutate() };
  if (useIsPhone()) return <IconButton label="Run now" {...button} />;
  return (
    <Button variant="primary" {...button}>
      Run now
    </Button>
  );
}

function Paused({ schedule, canChange }: { schedule: Schedule; canChange: boolean }) {
  const resume = useMutation({ mutationFn: () => togglePaused(schedule) });
  const [title, advice] = pauseOf(schedule) ?? [];
  const action = (
    <Button size="small" busy={resume.isPending} onClick={() => resume.mutate()}>
      Resume
    </Button>
  );
  return (
    <Banner tone={title ? "warn" : "accent"} title={title} action={canChange && action}>
      {advice ?? "Paused. It runs only when someone presses Run now."}
    </Banner>
  );
}

function Parked({ schedule: { id, last_run } }: { schedule: Schedule }) {
  if (!last_run || !needsPerson(last_run)) return null;
  const open = (
    <ButtonLink size="small" href={hrefOf(id, last_run.run_id)}>
      Open the run
    </ButtonLink>
  );
  const wanted = last_run.waits_for === "approval" ? "an approval" : "an answer";
  return (
    <Banner tone="warn" title={`A run is waiting for ${wanted}`} action={open}>
      Later times are skipped until it ends.
    </Banner>
  );
}
