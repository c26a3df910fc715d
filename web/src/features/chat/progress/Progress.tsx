import { Circle, CircleCheck, CircleDot, CircleX, ListChecks } from "lucide-react";
import type { Schemas } from "@/api";
import { GoalStrip } from "@/features/goals/GoalStrip";
import styles from "./Progress.module.css";
import { Strip } from "./Strip";

const STATES = {
  pending: [Circle, "To do"],
  in_progress: [CircleDot, "In progress"],
  completed: [CircleCheck, "Done"],
  cancelled: [CircleX, "Dropped"],
} as const;

/** The chat's goal and the agent's checklist. */
export default function Progress({ session, canWrite }: { session: Schemas["Session"]; canWrite: boolean }) {
  return (
    <div className={styles.strips}>
      {session.goal && <GoalStrip sessionId={session.id} goal={session.goal} canWrite={canWrite} />}
      {session.todos.length > 0 && <Checklist todos={session.todos} />}
    </div>
  );
}

function Checklist({ todos }: { todos: Schemas["Todo"][] }) {
  const having = (wanted: Schemas["TodoStatus"]) => todos.filter(({ status }) => status === wanted);
  const next = having("in_progress")[0] ?? having("pending")[0];
  return (
    <Strip
      label="Checklist"
      icon={ListChecks}
      tone={next ? "accent" : "ok"}
      title={next?.content ?? "Checklist"}
      facts={`${having("completed").length} of ${todos.length - having("cancelled").length} done`}
    >
      <ul>
        {todos.map(({ id, content, status }) => {
          const [Icon, state] = STATES[status];
          return (
            <li key={id} data-status={status}>
              <Icon />
              <span className="visually-hidden">{state}: </span>
              <bdi>{content}</bdi>
            </li>
          );
        })}
      </ul>
    </Strip>
  );
}
