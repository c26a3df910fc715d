import { outbox } from "@/features/events/outbox";
import { useMe } from "@/features/users/useMe";
import { useDraft } from "@/lib/drafts";
import { useStore } from "@/lib/store";
import { CopyButton } from "@/ui";
import styles from "./Composer.module.css";
import { draftKeyOf } from "./tray";

/** What the person had written for a chat that is gone: their unsent messages, then their draft. */
export function Stranded({ sessionId }: { sessionId: string }) {
  const me = useMe();
  const [draft] = useDraft(draftKeyOf(me.id, sessionId));
  const unsent = useStore(outbox).filter(
    (it) => it.sessionId === sessionId && it.userId === me.id && !it.runId,
  );
  const text = [...unsent.map((it) => it.text), draft].filter((it) => it.trim()).join("\n\n");
  if (!text) return null;
  return (
    <section aria-label="Your unsent text" className={styles.stranded}>
      <header>
        <h2>Your unsent text</h2>
        <CopyButton text={text} size="small" showLabel />
      </header>
      <p dir="auto">{text}</p>
    </section>
  );
}
