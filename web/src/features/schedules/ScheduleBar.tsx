import { useQuery } from "@tanstack/react-query";
import { CalendarClock } from "lucide-react";
import { Link } from "wouter";
import { api, type Schemas, unwrap } from "@/api";
import { useCanChange } from "./actions";
import { FixButton } from "./FixButton";
import { hrefOf, type Schedule, scheduleQuery } from "./queries";
import styles from "./ScheduleBar.module.css";

interface ScheduleBarProps {
  id: string;
  session: Schemas["Session"];
  /** Called once a message has been added to the chat. */
  onSent(): unknown;
}

/** Above a chat that a schedule started. */
export default function ScheduleBar({ id, session, onSent }: ScheduleBarProps) {
  const schedule = useQuery(scheduleQuery(id)).data;
  const failedId = session.busy ? null : session.failed_run_id;
  return (
    <div className={styles.bar}>
      <Link href={hrefOf(id)}>
        <CalendarClock />
        <span className="truncate">{schedule?.name ?? "Schedule"}</span>
      </Link>
      {schedule && failedId ? (
        <Fix schedule={schedule} runId={failedId} onSent={onSent} />
      ) : (
        <span className={styles.meaning}>{schedule?.meaning}</span>
      )}
    </div>
  );
}

function Fix({ schedule, runId: id, onSent }: { schedule: Schedule; runId: string; onSent(): unknown }) {
  const canChange = useCanChange(schedule);
  const run = useQuery({
    queryKey: ["runs", "failed", id],
    queryFn: () => unwrap(api.GET("/api/v1/runs/{id}", { params: { path: { id } } })),
    enabled: canChange,
  }).data;
  return canChange && run && <FixButton schedule={schedule} run={{ ...run, run_id: id }} onSent={onSent} />;
}
