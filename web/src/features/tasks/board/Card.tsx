import { Archive, ArrowRight, Ellipsis, SquareX } from "lucide-react";
import { type DragEvent, memo } from "react";
import { Link } from "wouter";
import { Totals } from "@/features/changes/Totals";
import { useProject } from "@/features/projects/useProject";
import { cx } from "@/lib/cx";
import { formatCost } from "@/lib/format";
import { useIsTouch } from "@/lib/media";
import { createStore, useStore } from "@/lib/store";
import { formatFull, useClock } from "@/lib/time";
import { attempt } from "@/shell";
import { Avatar, ColorDot, IconButton, Menu, MenuItem, MenuSeparator, Spinner } from "@/ui";
import { MoveItems } from "../MoveItems";
import { archive, takeOffBoard } from "../moves";
import { useCanMove, useNames } from "../people";
import type { Task } from "../queries";
import { reviewerOf, STATUS } from "../statuses";
import styles from "./Card.module.css";
import { goalTurn, liveLine, timeSince } from "./wording";

/** The id of the card that is being dragged. */
export const dragged = createStore<string | undefined>(undefined);

interface CardProps {
  task: Task;
  href: string;
  /** Said in its place, once it has left a column that is holding still. */
  gone?: string;
}

export const Card = memo(({ task, href, gone }: CardProps) => {
  const canMove = useCanMove(task);
  const isTouch = useIsTouch();
  const isDragged = useStore(dragged) === task.id;
  const { icon: Icon, tone, text } = liveLine(task);

  function onDragStart({ dataTransfer }: DragEvent) {
    dataTransfer.effectAllowed = "move";
    dataTransfer.setData("text/plain", task.title);
    dragged.set(task.id);
  }
  return (
    <li
      data-card={gone ? undefined : task.id}
      draggable={canMove && !isTouch && !gone}
      className={cx(styles.card, gone && styles.gone, isDragged && styles.dragged)}
      onDragStart={onDragStart}
      onDragEnd={() => dragged.set(undefined)}
    >
      <div className={styles.top}>
        <Link href={href} data-row={gone ? undefined : ""} draggable={false} className={styles.title}>
          {task.unread && <span role="img" aria-label="Unread" className={styles.unread} />}
          {task.title}
        </Link>
        {canMove && <CardMenu task={task} />}
      </div>
      <p className={cx(styles.line, tone && styles[tone])}>
        {Icon ? <Icon /> : <Spinner />}
        <span className="truncate">{text}</span>
      </p>
      <Facts task={task} />
      <Footer task={task} />
      {gone && <span className={styles.where}>{gone}</span>}
    </li>
  );
});

function CardMenu({ task }: { task: Task }) {
  return (
    <Menu
      label={task.title}
      placement="bottom-end"
      trigger={
        <IconButton
          icon={Ellipsis}
          label="Move"
          aria-label={`Move ${task.title}`}
          shortcut="m"
          size="small"
          className={styles.menu}
        />
      }
    >
      <MoveItems task={task} />
      <MenuSeparator />
      <MenuItem icon={Archive} onSelect={() => archive(task)}>
        Archive
      </MenuItem>
      <MenuItem
        icon={SquareX}
        onSelect={() => attempt("The task is still on the board.", () => takeOffBoard(task.id))}
      >
        Take off the board
      </MenuItem>
    </Menu>
  );
}

function Facts({ task }: { task: Task }) {
  const project = useProject(task.project_id);
  const turn = goalTurn(task);
  return (
    <p className={styles.facts}>
      <span className={styles.project}>
        {project && <ColorDot color={project.color} />}
        <span className="truncate">{task.project_id ? project?.name : "Private"}</span>
      </span>
      {task.changes.files > 0 && (
        <span>
          <Totals {...task.changes} />
        </span>
      )}
      {turn && <span>{turn}</span>}
      {task.own_copy && <span>Own copy</span>}
    </p>
  );
}

function Footer({ task }: { task: Task }) {
  const nameOf = useNames();
  const clock = useClock();
  const [owner, reviewer] = [nameOf(task.owner_id), nameOf(reviewerOf(task))];
  const people = `Owner: ${owner}. Reviewer: ${reviewer}`;
  return (
    <p className={styles.footer}>
      <span role="img" aria-label={people} title={people} className={styles.people}>
        <Avatar name={owner} />
        {reviewerOf(task) !== task.owner_id && (
          <>
            <ArrowRight />
            <Avatar name={reviewer} />
          </>
        )}
      </span>
      {typeof task.cost === "number" && `${formatCost(task.cost)} · `}
      <time
        dateTime={task.since}
        title={`${STATUS[task.status].name} since ${formatFull(task.since, clock)}`}
      >
        {timeSince(task.since, clock.now)}
      </time>
    </p>
  );
}
