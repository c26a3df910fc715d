import { useQuery } from "@tanstack/react-query";
import { useLocation, useParams, useSearchParams } from "wouter";
import { projectsQuery } from "@/features/projects/queries";
import { mySettingsQuery } from "@/features/settings/queries";
import { useClock } from "@/lib/time";
import { FailedPage, LoadingPage, Page } from "@/shell";
import { Banner } from "@/ui";
import { useCanChange } from "./actions";
import { hrefOf, type Schedule, scheduleQuery } from "./queries";
import { ScheduleForm } from "./ScheduleForm";
import { TEMPLATES } from "./templates";
import { zoneOf } from "./times";
import { valuesOf } from "./values";

export default function FormPage() {
  const { id } = useParams<{ id?: string }>();
  // They say where a schedule may be put, and who may change one.
  if (useQuery(projectsQuery).isPending) return <LoadingPage />;
  return id ? <Edit key={id} id={id} /> : <New />;
}

function New() {
  const [params] = useSearchParams();
  const [, navigate] = useLocation();
  const settings = useQuery(mySettingsQuery);
  const clock = useClock();
  if (settings.isPending) return <LoadingPage />;
  const [name, template] = Object.entries(TEMPLATES).find(([key]) => key === params.get("template")) ?? [];
  const start = valuesOf({ ...template?.values, timezone: settings.data?.timezone ?? zoneOf(clock) });
  return (
    <Page title="New schedule" back="/schedules">
      <ScheduleForm
        key={name}
        draftName={name ?? "new"}
        start={start}
        onLeave={(made) => navigate(made ? hrefOf(made.id) : "/schedules", { replace: true })}
      />
    </Page>
  );
}

function Edit({ id }: { id: string }) {
  const { data, error, refetch } = useQuery(scheduleQuery(id));
  if (data) return <Editing saved={data} />;
  return error ? <FailedPage error={error} onRetry={refetch} /> : <LoadingPage />;
}

function Editing({ saved }: { saved: Schedule }) {
  const [, navigate] = useLocation();
  const back = hrefOf(saved.id);
  return (
    <Page title="Edit schedule" back={back}>
      {useCanChange(saved) ? (
        <ScheduleForm
          draftName={saved.id}
          start={valuesOf(saved)}
          saved={saved}
          onLeave={() => navigate(back, { replace: true })}
        />
      ) : (
        <Banner>You can read this schedule, but not change it.</Banner>
      )}
    </Page>
  );
}
