import { CircleAlert } from "lucide-react";
import styles from "./ChatRows.module.css";

/** For the row of a chat whose newest run has failed. */
export function FailedMark() {
  return (
    <span className={styles.failed}>
      <CircleAlert /> Failed
    </span>
  );
}
