import { useEffect, useRef, useState } from "react";
import type { Task } from "@/features/tasks/queries";
import { usePanel } from "./panel";

/** Leaves a single turn for the present round when the task goes back to work. */
export function useFollowedRound(task: Task | undefined): void {
  const { of, show } = usePanel();
  const seen = useRef(task);
  useEffect(() => {
    const before = seen.current;
    seen.current = task;
    if (!task || task.id !== before?.id || !of || of === "all" || of === task.run_id) return;
    // One turn of a goal leading to the next is no reason to take the reader away.
    const hasResumed = before.status !== "in_progress" && task.run_id !== before.run_id;
    if (hasResumed || task.round !== before.round) show("changes", undefined, { replace: true });
  });
}

/** The run with which the task last came up for review. Changes that were fetched before it must not be shown. */
export function useReviewedRun(task: Task | undefined): string | null {
  const [runId, setRunId] = useState<string | null>(null);
  if (task?.status !== "in_review") return runId;
  if (task.run_id !== runId) setRunId(task.run_id);
  return task.run_id;
}
