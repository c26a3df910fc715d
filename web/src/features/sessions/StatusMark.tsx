import { Hand } from "lucide-react";
import { Spinner } from "@/ui";
import styles from "./ChatRows.module.css";
import { FailedMark } from "./FailedMark";
import type { Session } from "./titles";

/** What a chat's row says of its runs. A chat that waits for an answer is busy too, and the wait matters more. */
export function StatusMark({ session }: { session: Session }) {
  if (session.needs_answer) {
    return (
      <span className={styles.waiting}>
        <Hand /> Needs you
      </span>
    );
  }
  if (session.busy) return <Spinner label="Running" />;
  return session.failed_run_id && !session.parent_id && <FailedMark />;
}
