import { useMutation, useQuery } from "@tanstack/react-query";
import { CircleCheck, CircleStop, CircleX, Clock } from "lucide-react";
import { Link } from "wouter";
import { allPages, api, messageOf, type Schemas } from "@/api";
import { type Approval, approvalsQuery, isWaiting } from "@/features/approvals/queries";
import { useChat } from "@/features/chat/context";
import type { Call } from "@/features/chat/transcript/rows";
import { describe } from "@/features/chat/transcript/tools";
import { VerdictLine } from "@/features/chat/transcript/VerdictLine";
import { formatDuration } from "@/lib/format";
import { useNow } from "@/lib/useNow";
import { Banner, Button, Spinner } from "@/ui";
import styles from "./Subagents.module.css";

type Subagent = Schemas["Subagent"];

const ICONS = {
  succeeded: CircleCheck,
  failed: CircleX,
  cancelled: CircleStop,
  queued: Clock,
  waiting: Clock,
};

/** A live row for each subagent that one call started. */
export default function Subagents({ step }: { step: Call }) {
  const { id } = useChat().chat;
  const { data, error } = useQuery({
    queryKey: ["subagents", id],
    queryFn: () =>
      allPages((query) => api.GET("/api/v1/sessions/{id}/subagents", { params: { path: { id }, query } })),
  });
  const approvals = useQuery(approvalsQuery(id)).data ?? [];
  const started = data?.filter((it) => it.parent_run_id === step.runId && it.tool_call_id === step.call?.id);
  if (error && !data) return <Banner tone="danger">{messageOf(error)}</Banner>;
  if (!started?.length) return null;
  return (
    <ul aria-label="Subagents" className={styles.list}>
      {started.map((it) => (
        <Row
          key={it.run_id}
          subagent={it}
          approvals={approvals.filter(({ run_id }) => run_id === it.run_id)}
        />
      ))}
    </ul>
  );
}

function stateOf({ status, step, error }: Subagent, needsAnswer: boolean): string {
  if (status === "succeeded") return "Done";
  if (status === "cancelled") return "Stopped";
  if (status === "failed") return `Failed. ${error ?? ""}`;
  if (status === "queued") return "Queued";
  if (status === "waiting") return needsAnswer ? "Waiting for approval" : "Waiting";
  if (!step) return "Working";
  const { doing, subject } = describe({ name: step.name, call: step });
  return `${doing} ${subject.slice(0, 200)}`;
}

function Row({ subagent, approvals }: { subagent: Subagent; approvals: Approval[] }) {
  const { run_id: id, session_id, title, status, started_at, finished_at } = subagent;
  const { canAnswer } = useChat();
  const now = useNow(!finished_at);
  const stop = useMutation({
    mutationFn: () => api.POST("/api/v1/runs/{id}/cancel", { params: { path: { id } } }),
  });
  const Icon = status === "running" ? Spinner : ICONS[status];
  const spent = started_at && (finished_at ? Date.parse(finished_at) : now) - Date.parse(started_at);
  return (
    <li>
      <div className={styles.row} data-status={status}>
        <Icon />
        <Link href={`/t/${session_id}`}>
          <span className="truncate">{title}</span>{" "}
          <small className="truncate">
            {stateOf(subagent, approvals.some(isWaiting))}
            {spent ? ` · ${formatDuration(spent)}` : ""}
          </small>
        </Link>
        {canAnswer && !finished_at && (
          <Button
            variant="ghost"
            size="small"
            aria-label={`Stop ${title}`}
            busy={stop.isPending || stop.isSuccess}
            onClick={() => stop.mutate()}
          >
            Stop
          </Button>
        )}
      </div>
      {approvals.map(
        ({ id, verdict, subject }) => verdict && <VerdictLine key={id} verdict={verdict} subject={subject} />,
      )}
      {stop.error && <Banner tone="danger">{messageOf(stop.error)}</Banner>}
    </li>
  );
}
