import { Archive, ArchiveRestore, Pin, PinOff } from "lucide-react";
import { type KeyboardEvent, memo } from "react";
import { Link } from "wouter";
import { useProject } from "@/features/projects/useProject";
import { cx } from "@/lib/cx";
import { isSingleKey } from "@/lib/singleKeys";
import { useStore } from "@/lib/store";
import { focusRow } from "@/shell";
import { IconButton, projectColor, Time } from "@/ui";
import styles from "./ChatRows.module.css";
import { ChatTitle, describeChat, describeTask } from "./ChatTitle";
import { askToMove, toggleArchived, togglePinned } from "./changes";
import { type ChatFilter, chatsHref } from "./filter";
import { keptUnread, toggleUnread } from "./reading";
import { SessionMenu, useCanChange } from "./SessionMenu";
import { StatusMark } from "./StatusMark";
import { type Session, titleBeforeTags, titleOf } from "./titles";
import { useSwipe } from "./useSwipe";

const KIND_LABELS = { cron: "Scheduled run", subagent: "Subagent", api: "API" };

/** What two chips can hold in the sidebar. One that can be read is worth more than two that are cut. */
const PAIR_LETTERS = 5;

function sidebarTags(tags: string[]): string[] {
  const pair = tags.slice(0, 2);
  return pair.join("").length <= PAIR_LETTERS ? pair : tags.slice(0, 1);
}

interface ChatRowProps {
  session: Session;
  /** The filter of a page's list, which a tag narrows. The sidebar has none, and draws one line. */
  filter?: ChatFilter;
  isOpen: boolean;
}

export const ChatRow = memo(function ChatRow({ session, filter, isOpen }: ChatRowProps) {
  const project = useProject(session.project_id);
  const canChange = useCanChange(session);
  const title = titleBeforeTags(session);
  // What arrives in the open chat is being read, and its dot would only blink.
  const isKept = useStore(keptUnread) === session.id;
  const shown = isOpen && !isKept ? { ...session, unread: false } : session;
  const pin = {
    icon: session.pinned ? PinOff : Pin,
    label: session.pinned ? "Unpin" : "Pin",
    onClick: () => togglePinned(session),
  };
  const archive = {
    icon: session.archived ? ArchiveRestore : Archive,
    label: session.archived ? "Restore" : "Archive",
    onClick: () => toggleArchived(session),
  };
  const swipe = useSwipe({ right: pin.onClick, left: canChange ? archive.onClick : undefined });
  const swiped = swipe.offset > 0 ? pin : archive;

  function onKeyDown(event: KeyboardEvent) {
    if (event.repeat || !isSingleKey(event.nativeEvent)) return;
    if (event.key === "u") void toggleUnread(session);
    if (!canChange) return;
    if (event.key === "m") void askToMove(session);
    if (event.key === "e") {
      if (!focusRow(1)) focusRow(-1);
      void archive.onClick();
    }
  }

  return (
    <li className={styles.item} onKeyDown={onKeyDown} {...swipe.handlers}>
      {swipe.offset !== 0 && (
        <div
          className={cx(styles.swiped, swipe.isArmed && styles.armed)}
          style={{ width: Math.abs(swipe.offset), [swipe.offset > 0 ? "left" : "right"]: 0 }}
        >
          <swiped.icon />
          {swiped.label}
        </div>
      )}
      <div className={styles.row} style={swipe.offset ? { translate: swipe.offset } : undefined}>
        {project && <span className={styles.edge} style={{ background: projectColor(project.color) }} />}
        <Link
          href={`/t/${session.id}`}
          data-row
          aria-description={describeChat(shown)}
          aria-current={isOpen ? "page" : undefined}
          title={
            filter
              ? undefined
              : [titleOf(session), project?.name, describeTask(session)].filter(Boolean).join(" · ")
          }
          className={styles.link}
        >
          <ChatTitle session={shown} title={title} />
          <StatusMark session={session} />
        </Link>
        {filter && (
          <div className={styles.details}>
            <Time value={session.updated_at} format="ago" />
            {project && !filter.project && (
              <span className={cx("truncate", styles.fact)}>{project.name}</span>
            )}
            {session.task_status && <span className={styles.fact}>{describeTask(session)}</span>}
            {session.kind !== "chat" && <span className={styles.fact}>{KIND_LABELS[session.kind]}</span>}
            <Tags tags={session.tags} filter={filter} />
          </div>
        )}
        {!filter && session.tags.length > 0 && (
          <div className={styles.tags}>
            <Tags tags={sidebarTags(session.tags)} />
          </div>
        )}
        <div className={styles.actions}>
          {filter && <IconButton size="small" className={styles.quick} {...pin} />}
          {filter && canChange && <IconButton size="small" className={styles.quick} {...archive} />}
          <SessionMenu session={session} inList />
        </div>
      </div>
    </li>
  );
});

function Tags({ tags, filter }: { tags: string[]; filter?: ChatFilter }) {
  return tags.map((tag) => (
    <Link key={tag} href={chatsHref({ ...filter, tag })} className={cx("truncate", styles.tag)}>
      #{tag}
    </Link>
  ));
}
