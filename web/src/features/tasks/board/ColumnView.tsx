import { type DragEvent, type ReactNode, useRef, useState } from "react";
import { usePointerInside } from "@/features/sessions/usePointerInside";
import { cx } from "@/lib/cx";
import { useStore } from "@/lib/store";
import { moveTask } from "../moves";
import { pendingMoves } from "../pending";
import type { Task, TaskStatus } from "../queries";
import { STATUS } from "../statuses";
import { inPlaces } from "./arrange";
import styles from "./Board.module.css";
import { Card, dragged } from "./Card";
import type { Column } from "./useBoard";

const WHEN_EMPTY: Record<TaskStatus, string> = {
  backlog: "Nothing is saved for later.",
  in_progress: "No agent is at work.",
  in_review: "Nothing waits for review.",
  done: "Nothing was accepted in the last 7 days.",
};

interface ColumnViewProps {
  column: Column;
  find(id: string): Task | undefined;
  hrefOf(task: Task): string;
  /** While a chat is over the board, nobody is pointing at it. */
  isCovered: boolean;
  /** Its foot. */
  children: ReactNode;
}

/** While `isHeld`, no card changes its place. */
function useSlots(items: Task[], isHeld: boolean) {
  const arrange = (held: Parameters<typeof inPlaces>[0]) => ({
    items,
    isHeld,
    slots: inPlaces(held, items, (id) => pendingMoves.get().has(id)),
  });
  const [shown, setShown] = useState(() => arrange([]));
  if (shown.items !== items || shown.isHeld !== isHeld) setShown(arrange(isHeld ? shown.slots : []));
  return shown.slots;
}

export function ColumnView({ column, find, hrefOf, isCovered, children }: ColumnViewProps) {
  const { status, total, items } = column;
  const { name, icon: Icon } = STATUS[status];
  const list = useRef<HTMLUListElement>(null);
  const slots = useSlots(items, usePointerInside(list) && !isCovered);
  const [isOver, setIsOver] = useState(false);
  const carried = find(useStore(dragged) ?? "");
  const arriving = carried?.status === status ? undefined : carried;

  function onDragOver(event: DragEvent) {
    if (!arriving) return;
    event.preventDefault();
    setIsOver(true);
  }
  function onDrop(event: DragEvent) {
    if (!arriving) return;
    event.preventDefault();
    setIsOver(false);
    // The card is about to be drawn anew, and would never hear that its drag has ended.
    dragged.set(undefined);
    void moveTask(arriving, status);
  }
  function whereIs(id: string) {
    const task = find(id);
    return task ? `Moved to ${STATUS[task.status].name}` : "No longer here";
  }

  return (
    <section
      aria-label={name}
      className={cx(styles.column, arriving && isOver && styles.target)}
      onDragEnter={onDragOver}
      onDragOver={onDragOver}
      onDragLeave={(event) => event.currentTarget.contains(event.relatedTarget as Node) || setIsOver(false)}
      onDrop={onDrop}
    >
      <h2 className={styles.heading}>
        <Icon />
        {name} <span>{total}</span>
        {status === "done" && <span className={styles.period}> Last 7 days</span>}
      </h2>
      <div className={styles.scroller}>
        <ul ref={list} className={styles.cards}>
          {slots.map(({ task, hasLeft }) => (
            <Card
              key={task.id}
              task={task}
              href={hrefOf(task)}
              gone={hasLeft ? whereIs(task.id) : undefined}
            />
          ))}
        </ul>
        {slots.length === 0 && <p className={styles.empty}>{WHEN_EMPTY[status]}</p>}
        {children}
      </div>
    </section>
  );
}
