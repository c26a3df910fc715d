import { useMutation } from "@tanstack/react-query";
import { ApiError } from "@/api";
import { attempt } from "@/shell";
import { toast } from "@/ui";
import { setStatus } from "./pending";
import type { TaskStatus } from "./queries";

interface Acceptable {
  id: string;
  title: string;
  /** Where Undo puts it back. Review unless given. */
  status?: TaskStatus;
  /** The work that was reviewed. If the task has done more since, it is not accepted. */
  run_id?: string | null;
}

/** Moves a task to Done, and offers Undo. If its own copy conflicts, a dialog says so and the answer is false. */
export async function acceptTask({ id, title, status = "in_review", run_id }: Acceptable): Promise<boolean> {
  try {
    const { own_copy } = await setStatus(id, "done", status === "in_review" ? run_id : undefined);
    const undo = () => attempt("The task is still in Done.", () => setStatus(id, status));
    toast(`Accepted${own_copy ? " and merged" : ""}: ${title}`, { label: "Undo", run: undo });
    return true;
  } catch (error) {
    if (!(error instanceof ApiError && error.code === "conflicts")) throw error;
    (await import("./ConflictsDialog")).showConflicts(id, error.paths);
    return false;
  }
}

/** For an Accept button: `accept.mutate({ id, title })`. Show `accept.error` beside it. */
export function useAccept(onAccepted?: (task: Acceptable) => unknown) {
  return useMutation({
    mutationFn: acceptTask,
    onSuccess: (isAccepted, task) => isAccepted && onAccepted?.(task),
  });
}
