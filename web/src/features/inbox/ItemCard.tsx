import { AtSign, CircleAlert, CircleStop, Eye, Hand, Wallet } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";
import { Link } from "wouter";
import { messageOf } from "@/api";
import { isOffline } from "@/features/events/stream";
import { useProject } from "@/features/projects/useProject";
import { titleOf } from "@/features/sessions/titles";
import { cx } from "@/lib/cx";
import { hasMod, isTyping } from "@/lib/keyboard";
import { isSingleKey } from "@/lib/singleKeys";
import { useStore } from "@/lib/store";
import { Banner, Chip, ColorDot, Time } from "@/ui";
import styles from "./Items.module.css";
import type { InboxItem } from "./queries";

const LOOKS = {
  approval: { label: "Approval", icon: Hand, tone: "warn" },
  question: { label: "Question", icon: Hand, tone: "warn" },
  review: { label: "Review", icon: Eye, tone: "accent" },
  failure: { label: "Failed", icon: CircleAlert, tone: "danger" },
  stopped: { label: "Stopped", icon: CircleStop, tone: "neutral" },
  mention: { label: "Mention", icon: AtSign, tone: "accent" },
  budget: { label: "Budget", icon: Wallet, tone: "warn" },
} as const;

export function Heading({ item }: { item: InboxItem }) {
  const project = useProject(item.project_id);
  const { label, icon, tone } = LOOKS[item.kind];
  const isAsking = item.kind === "approval" || item.kind === "question";
  return (
    <div className={styles.heading}>
      {/* Their cards say what they are. */}
      {!isAsking && (
        <Chip tone={tone} icon={icon} className={styles.kind}>
          {label}
        </Chip>
      )}
      <Link
        href={item.session_id ? `/t/${item.session_id}` : "/settings/usage"}
        data-row
        dir="auto"
        className={cx("truncate", styles.title)}
      >
        {item.session_id ? titleOf(item) : "Usage this month"}
      </Link>
      {item.session_id && (
        <span className={styles.facts}>
          {project && (
            <>
              <ColorDot color={project.color} />
              <span className="truncate">{project.name}</span> ·
            </>
          )}
          <Time value={item.at} format="ago" />
        </span>
      )}
    </div>
  );
}

interface ItemCardProps {
  item: InboxItem;
  /** In place of the item's own. */
  text?: ReactNode;
  error?: Error | null;
  /** What Mod+Enter, `r` and `e` do. */
  keys?: { main?(): void; reply?(): void; dismiss?(): void };
  /** Its buttons, or the form that one has opened. */
  children?: ReactNode;
}

export function ItemCard({ item, text = item.text, error, keys = {}, children }: ItemCardProps) {
  const isCutOff = useStore(isOffline);

  function onKeyDown({ nativeEvent: event }: KeyboardEvent) {
    // A key that is held would go on to the next row.
    if (event.repeat || isTyping(event) || isCutOff) return;
    const single = isSingleKey(event) ? { r: keys.reply, e: keys.dismiss }[event.key] : undefined;
    const act = event.key === "Enter" && hasMod(event) ? keys.main : single;
    if (!act) return;
    event.preventDefault();
    act();
  }

  return (
    <article
      aria-label={item.session_id ? `${LOOKS[item.kind].label}: ${titleOf(item)}` : LOOKS[item.kind].label}
      className={styles.card}
      onKeyDown={onKeyDown}
      // The second half of a double click may land on the next row, which nobody has read.
      onClickCapture={(event) => event.detail > 1 && event.stopPropagation()}
    >
      <Heading item={item} />
      {text && (
        <p dir="auto" className={styles.text}>
          {text}
        </p>
      )}
      {error && <Banner tone="danger">{messageOf(error)}</Banner>}
      {children && (
        <fieldset disabled={isCutOff} className={styles.actions}>
          {children}
        </fieldset>
      )}
    </article>
  );
}
