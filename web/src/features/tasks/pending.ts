import { createStore } from "@/lib/store";
import { patchTask, refreshTask, type Task, type TaskStatus } from "./queries";

/** Where this person has put cards, until the board that the server sends says the same. */
export const pendingMoves = createStore<ReadonlyMap<string, { status: TaskStatus }>>(new Map());

/** Shows a move at once, and takes it back if the server refuses. */
export async function setStatus(id: string, status: TaskStatus, seenRunId?: string | null): Promise<Task> {
  const move = { status };
  const forget = () => {
    // A later move of the same card stands.
    pendingMoves.set(new Map([...pendingMoves.get()].filter(([, other]) => other !== move)));
  };
  pendingMoves.set(new Map(pendingMoves.get()).set(id, move));
  try {
    const task = await patchTask(id, { status, seen_run_id: seenRunId });
    void refreshTask(id).finally(forget);
    return task;
  } catch (error) {
    forget();
    void refreshTask(id);
    throw error;
  }
}
