import { api, unwrap } from "@/api";
import { canWriteIn, useProject } from "@/features/projects/useProject";
import { attempt } from "@/shell";
import { confirm, toast } from "@/ui";
import { hrefOf, refreshSchedules, remember, type Schedule } from "./queries";
import { fixRequest } from "./wording";

type Navigate = (href: string) => void;

export function useCanChange({ project_id }: Schedule): boolean {
  const project = useProject(project_id);
  return project_id === null || canWriteIn(project);
}

export async function startRun({ id }: Schedule, navigate: Navigate, text?: string): Promise<void> {
  const request = { params: { path: { id } }, body: { text } };
  const { run_id } = await unwrap(api.POST("/api/v1/schedules/{id}/run", request));
  void refreshSchedules();
  toast("Run started", { label: "Watch", run: () => navigate(hrefOf(id, run_id)) });
}

export const runNow = (schedule: Schedule, navigate: Navigate) =>
  attempt("It was not started.", () => startRun(schedule, navigate));

export function togglePaused({ id, status }: Schedule): Promise<void> {
  const isPaused = status === "paused";
  return attempt(`The schedule was not ${isPaused ? "resumed" : "paused"}.`, async () => {
    const route = isPaused ? "/api/v1/schedules/{id}/resume" : "/api/v1/schedules/{id}/pause";
    remember(await unwrap(api.POST(route, { params: { path: { id } } })));
    void refreshSchedules();
    toast(isPaused ? "Schedule resumed" : "Schedule paused");
  });
}

export async function askToDelete({ id, name }: Schedule, onGone?: () => void): Promise<void> {
  const message =
    "Its history goes with it, except for runs that were continued, which become ordinary chats. To keep the history, pause it instead.";
  if (!(await confirm({ title: `Delete ${name}?`, message, action: "Delete schedule", danger: true })))
    return;
  await attempt("The schedule was not deleted.", async () => {
    await api.DELETE("/api/v1/schedules/{id}", { params: { path: { id } } });
    onGone?.();
    await refreshSchedules();
    toast("Schedule deleted");
  });
}

export interface FailedRun {
  run_id: string;
  session_id: string;
  error: string | null;
}

/** Continues the failed run's chat. Asked for twice, it is still sent once. */
export async function askToFix(schedule: Schedule, { run_id, session_id, error }: FailedRun): Promise<void> {
  await api.POST("/api/v1/sessions/{id}/messages", {
    params: { path: { id: session_id }, header: { "Idempotency-Key": `fix-${run_id}` } },
    body: { text: fixRequest(schedule, error) },
  });
}
