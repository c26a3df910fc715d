import { type ReactNode, useMemo, useRef, useState } from "react";
import { useRoute } from "wouter";
import { cx } from "@/lib/cx";
import { useClock } from "@/lib/time";
import { LoadMore } from "@/shell";
import { SkeletonLines } from "@/ui";
import { arrange, type Places, placesOf } from "./arrange";
import { ChatRow } from "./ChatRow";
import styles from "./ChatRows.module.css";
import type { ChatFilter } from "./filter";
import { useChats } from "./useChats";
import { usePointerInside } from "./usePointerInside";

interface ChatRowsProps {
  /** Keep it the same object between renders. Without it, this is the sidebar's narrow list of all chats. */
  filter?: ChatFilter;
  empty: ReactNode;
}

/** Chats under Pinned and their dates. Nothing changes place while the mouse is over them. */
export function ChatRows({ filter, empty }: ChatRowsProps) {
  const { sessions, pages, isLoading } = useChats(filter ?? {});
  const openId = useRoute("/t/:id")[1]?.id;
  const clock = useClock();
  const list = useRef<HTMLUListElement>(null);
  const isPointedAt = usePointerInside(list);
  const [held, setHeld] = useState<Places>();
  if (isPointedAt !== Boolean(held)) setHeld(isPointedAt ? placesOf(sessions ?? []) : undefined);
  const entries = useMemo(
    () => arrange(sessions ?? [], clock, held, openId),
    [sessions, clock, held, openId],
  );

  if (isLoading) return <SkeletonLines count={6} className={styles.loading} />;
  return (
    <>
      {sessions?.length === 0 && !pages.hasNextPage && empty}
      {/* One list for all groups, so that a row keeps its focus and its open menu when it changes group. */}
      <ul ref={list} aria-label="Chats" className={cx(styles.list, filter ? styles.wide : styles.narrow)}>
        {entries.map((entry) =>
          typeof entry === "string" ? (
            <li key={entry} className={styles.heading}>
              <h2>{entry}</h2>
            </li>
          ) : (
            <ChatRow key={entry.id} session={entry} filter={filter} isOpen={entry.id === openId} />
          ),
        )}
      </ul>
      <LoadMore pages={pages} />
    </>
  );
}
