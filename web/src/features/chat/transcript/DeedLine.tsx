import { FileClock, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Schemas } from "@/api";
import { STATUS } from "@/features/tasks/statuses";
import { Time } from "@/ui";
import { useName } from "../context";
import type { Message } from "../state/reducer";
import styles from "./Transcript.module.css";

/** Something that was done to the chat, and not said in it. */
function DeedLine({ icon: Icon, at, children }: { icon: LucideIcon; at: string; children: ReactNode }) {
  return (
    <p className={styles.deed}>
      <Icon />
      <span>
        {children} · <Time value={at} />
      </span>
    </p>
  );
}

export function MoveLine({ move, to }: { move: Schemas["Comment"]; to: Schemas["TaskStatus"] }) {
  const name = useName(move.author_id);
  const { icon, name: column } = STATUS[to];
  return (
    <DeedLine icon={icon} at={move.created_at}>
      {move.author_id ? (
        <>
          <b>{name}</b> moved this
        </>
      ) : (
        "Moved"
      )}{" "}
      to {column}
    </DeedLine>
  );
}

/** The server's words begin with a verb, as in "Undid the agent's changes to …". */
export function FilesLine({ message: { author_id, text, created_at } }: { message: Message }) {
  return (
    <DeedLine icon={FileClock} at={created_at}>
      <b>{useName(author_id)}</b> {text.charAt(0).toLowerCase() + text.slice(1)}
    </DeedLine>
  );
}
