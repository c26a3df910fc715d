import { api, queryClient } from "@/api";
import { showChange, toggleArchived } from "@/features/sessions/changes";
import { sessionQuery } from "@/features/sessions/queries";
import { toggleUnread } from "@/features/sessions/reading";
import { attempt } from "@/shell";
import { confirm, toast } from "@/ui";
import { acceptTask } from "./accept";
import { setStatus } from "./pending";
import { refreshTask, type Task, type TaskStatus } from "./queries";
import { isAtWork, STATUS } from "./statuses";

export const askForChanges = (task: Task) =>
  attempt("That could not be opened.", async () => (await import("./RequestDialog")).showRequest(task));

/** What a drag, a menu and a key all do. */
export async function moveTask(task: Task, status: TaskStatus): Promise<void> {
  if (status === task.status) return;
  // The move alone would start no run, and leave a card that looks stuck.
  if (status === "in_progress" && !task.text) return askForChanges(task);
  const { name } = STATUS[status];
  // The server refuses Review for a task that is at work, and stops nothing.
  if (isAtWork(task) && status !== "in_review") {
    const isSure = await confirm({
      title: "Stop this task?",
      message: `Moving “${task.title}” to ${name} stops the agent. What it has done so far stays.`,
      action: "Stop and move",
      danger: true,
    });
    if (!isSure) return;
  }
  await attempt(`“${task.title}” was not moved to ${name}.`, () =>
    status === "done" ? acceptTask(task) : setStatus(task.id, status),
  );
}

const chatOf = ({ id }: Task) => queryClient.fetchQuery(sessionQuery(id));

export const archive = (task: Task) =>
  attempt("The task was not archived.", async () => toggleArchived(await chatOf(task)));

export const toggleUnreadOf = (task: Task) =>
  attempt("The task was not marked.", async () => {
    await toggleUnread({ ...(await chatOf(task)), unread: task.unread });
    await refreshTask(task.id);
  });

export async function putOnBoard(id: string): Promise<void> {
  const { data } = await api.PUT("/api/v1/sessions/{id}/task", { params: { path: { id } }, body: {} });
  void refreshTask(id);
  if (data) toast(`Put on the board, in ${STATUS[data.status].name}`);
}

export async function takeOffBoard(id: string): Promise<void> {
  const isSure = await confirm({
    title: "Take this task off the board?",
    message: "Its chat stays. Its status, owner and reviewer go, and so does a request that has not started.",
    action: "Take off",
  });
  if (!isSure) return;
  await api.DELETE("/api/v1/tasks/{id}", { params: { path: { id } } });
  showChange(id, { task_status: null });
  void refreshTask(id);
}
