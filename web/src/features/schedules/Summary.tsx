import { useQuery } from "@tanstack/react-query";
import { Pencil } from "lucide-react";
import { Link } from "wouter";
import { CodeBlock } from "@/code/CodeBlock";
import { EFFORT_LABELS } from "@/features/models/choices";
import { modelsQuery } from "@/features/models/queries";
import { profilesQuery } from "@/features/profiles/queries";
import { TOOLSET_LABELS } from "@/features/profiles/wording";
import { useProject } from "@/features/projects/useProject";
import { usersQuery } from "@/features/users/queries";
import { workspacesQuery } from "@/features/workspaces/queries";
import { formatCount } from "@/lib/format";
import { appUrl } from "@/lib/urls";
import { Facts, IconLink, Row } from "@/ui";
import { curlFor } from "./curl";
import { NextTimes } from "./NextTimes";
import { hrefOf, type Schedule } from "./queries";
import styles from "./Summary.module.css";
import { ScheduleStatus } from "./statuses";
import { zoneLabel } from "./times";
import { deliverLabel, keepLabel } from "./wording";

/** When a schedule runs, what it asks for, and with what. */
export function Summary({ schedule, canChange }: { schedule: Schedule; canChange: boolean }) {
  const { id, meaning, timezone, next_times, prompt, runs, repeat } = schedule;
  return (
    <div className={styles.card}>
      <section aria-label="When" className={styles.when}>
        <div>
          <Row>
            <h2>{meaning}</h2>
            {schedule.status === "finished" && <ScheduleStatus schedule={schedule} />}
          </Row>
          <p className={styles.muted}>
            {zoneLabel(timezone)}
            {repeat !== null && ` · ${runs} of ${formatCount(repeat, "run")}`}
          </p>
        </div>
        {canChange && <IconLink href={`${hrefOf(id)}/edit`} icon={Pencil} label="Edit" />}
        {next_times.length > 0 && (
          <div className={styles.next}>
            <NextTimes times={next_times} zone={timezone} />
          </div>
        )}
      </section>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard */}
      <section aria-label="Prompt" tabIndex={0} dir="auto" className={styles.prompt}>
        {prompt}
      </section>
      <details>
        <summary>Details</summary>
        <Details schedule={schedule} />
      </details>
      {canChange && (
        <details>
          <summary>Run it from another system</summary>
          <div className={styles.trigger}>
            <p className={styles.muted}>
              Put one of your <Link href="/settings/api-keys">API keys</Link> in <code>STOA_API_KEY</code>.
              The text is optional. While the last run is unfinished, the answer is 409.
            </p>
            <CodeBlock source={curlFor(appUrl(`api/v1/schedules/${id}/run`))} language="bash" title="Shell" />
          </div>
        </details>
      )}
    </div>
  );
}

const nameIn = (list: { id: string; name: string }[] | undefined, id: string | null, unset?: string) =>
  id === null ? unset : list?.find((it) => it.id === id)?.name;

function Details({ schedule }: { schedule: Schedule }) {
  const { effort, toolsets, skills } = schedule;
  const facts = {
    Project: useProject(schedule.project_id)?.name,
    "Runs as": nameIn(useQuery(usersQuery).data, schedule.owner_id),
    Workspace: nameIn(useQuery(workspacesQuery).data, schedule.workspace_id, "Deleted"),
    Profile: nameIn(useQuery(profilesQuery).data, schedule.profile_id),
    Model: nameIn(useQuery(modelsQuery).data, schedule.model_id, "Default"),
    "Reasoning effort": effort && EFFORT_LABELS[effort],
    Tools: toolsets && (toolsets.map((it) => TOOLSET_LABELS[it]).join(", ") || "None"),
    Skills: skills.join(", "),
    "Send results": deliverLabel(schedule.deliver),
    "Keep history": keepLabel(schedule.keep_days),
    "As typed": schedule.schedule,
  };
  return <Facts facts={facts} className={styles.facts} />;
}
