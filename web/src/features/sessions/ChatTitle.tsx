import { STATUS } from "@/features/tasks/statuses";
import { cx } from "@/lib/cx";
import styles from "./ChatRows.module.css";
import { type Session, titleOf } from "./titles";

export const describeTask = ({ task_status }: Session) => task_status && `Task: ${STATUS[task_status].name}`;

/** What `ChatTitle`'s marks say, for the `aria-description` of the link around it. */
export const describeChat = (session: Session) =>
  [session.unread && "Unread", describeTask(session)].filter(Boolean).join(". ") || undefined;

/** A chat's title in a list, after a dot if it is unread and its column's icon if it is a task. */
export function ChatTitle({ session, title = titleOf(session) }: { session: Session; title?: string }) {
  const Icon = session.task_status && STATUS[session.task_status].icon;
  return (
    <span className={cx(styles.title, session.unread && styles.unread)}>
      {Icon && <Icon />}
      <span dir="auto" className="truncate">
        {title}
      </span>
    </span>
  );
}
