import { Check, X } from "lucide-react";
import type { Schemas } from "@/api";
import { Time } from "@/ui";
import { useName } from "../context";
import styles from "./Steps.module.css";

const REACH = { once: " once", session: " for this chat", always: " always in this workspace", deny: "" };

interface VerdictLineProps {
  verdict: Schemas["Verdict"];
  isQuestion?: boolean;
  /** What was asked about, where the line above does not say. */
  subject?: string;
}

/** Who answered, how and when. */
export function VerdictLine({ verdict, isQuestion, subject }: VerdictLineProps) {
  const { decision, note, user_id, at } = verdict;
  const name = useName(user_id);
  const isDenied = decision === "deny";
  return (
    <p className={styles.verdict}>
      {isDenied ? <X /> : <Check color="var(--ok)" />}
      <span>
        <bdi>{name}</bdi>{" "}
        {isQuestion ? (
          isDenied ? (
            "chose not to answer"
          ) : (
            "answered"
          )
        ) : (
          <>
            {isDenied ? "denied" : "allowed"} {subject ? <code>{subject.slice(0, 80)}</code> : "this"}
            {REACH[decision]}
          </>
        )}
        {note && (
          <>
            : <bdi className={styles.said}>{note}</bdi>
          </>
        )}{" "}
        <span className={styles.when}>
          · <Time value={at} />
        </span>
      </span>
    </p>
  );
}
