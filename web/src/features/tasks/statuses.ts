import { CircleCheck, CircleDashed, CircleDot, Eye, type LucideIcon } from "lucide-react";
import type { Task, TaskStatus } from "./queries";

export const STATUSES: TaskStatus[] = ["backlog", "in_progress", "in_review", "done"];

export const STATUS: Record<TaskStatus, { name: string; icon: LucideIcon }> = {
  backlog: { name: "Backlog", icon: CircleDashed },
  in_progress: { name: "In progress", icon: CircleDot },
  in_review: { name: "Review", icon: Eye },
  done: { name: "Done", icon: CircleCheck },
};

/** Whether it has a run that moving it would stop. */
export const isAtWork = ({ state }: Task) =>
  state === "queued" || state === "running" || state === "needs_answer";

export const reviewerOf = (task: Task) => task.reviewer_id ?? task.owner_id;
