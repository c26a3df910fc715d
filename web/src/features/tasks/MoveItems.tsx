import { MenuItem } from "@/ui";
import { moveTask } from "./moves";
import type { Task } from "./queries";
import { STATUS, STATUSES } from "./statuses";

/** A menu's items for the four columns. */
export function MoveItems({ task }: { task: Task }) {
  return STATUSES.map((status) => {
    const hasNothingToReview = status === "in_review" && !task.has_result;
    return (
      <MenuItem
        key={status}
        icon={STATUS[status].icon}
        checked={status === task.status}
        disabled={hasNothingToReview}
        hint={hasNothingToReview ? "No result yet" : undefined}
        onSelect={() => moveTask(task, status)}
      >
        {STATUS[status].name}
      </MenuItem>
    );
  });
}
