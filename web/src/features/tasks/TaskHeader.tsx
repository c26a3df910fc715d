import { useMutation, useQuery } from "@tanstack/react-query";
import { ArrowRight, ChevronDown } from "lucide-react";
import type { Schemas } from "@/api";
import { useStore } from "@/lib/store";
import { Avatar, Button, Chip, Menu, Popover, Select, Switch } from "@/ui";
import { FormError } from "@/ui/forms";
import { MoveItems } from "./MoveItems";
import { pendingMoves } from "./pending";
import { useCanMove, useEditors, useNames } from "./people";
import { patchTask, refreshTask, type Task, taskQuery } from "./queries";
import { isAtWork, reviewerOf, STATUS } from "./statuses";
import styles from "./tasks.module.css";

/** The second line of a task's header: where it stands, and whose it is. */
export default function TaskHeader({ id }: { id: string }) {
  const task = useQuery(taskQuery(id)).data;
  return (
    <section aria-label="Task" className={styles.header}>
      {task && <Content task={task} />}
    </section>
  );
}

function Content({ task }: { task: Task }) {
  const canMove = useCanMove(task);
  const nameOf = useNames();
  const { name, icon } = STATUS[useStore(pendingMoves).get(task.id)?.status ?? task.status];
  const [owner, reviewer] = [nameOf(task.owner_id), nameOf(reviewerOf(task))];
  const label = `Owner: ${owner}. Reviewer: ${reviewer}`;
  const person = (name: string) => (
    <>
      <Avatar name={name} />
      <span className={styles.name}>{name}</span>
    </>
  );
  const people = (
    <>
      {person(owner)}
      {task.project_id && <ArrowRight />}
      {task.project_id && person(reviewer)}
    </>
  );
  return (
    <>
      {canMove ? (
        <Menu
          label="Move to"
          trigger={
            <Button variant="ghost" size="small" icon={icon} aria-label={`Status: ${name}`}>
              {name}
              <ChevronDown />
            </Button>
          }
        >
          <MoveItems task={task} />
        </Menu>
      ) : (
        <Chip icon={icon}>{name}</Chip>
      )}
      {canMove ? (
        <Popover
          label="Task settings"
          trigger={
            <Button variant="ghost" size="small" aria-label={label} className={styles.people}>
              {people}
              <ChevronDown />
            </Button>
          }
        >
          {() => <Settings task={task} />}
        </Popover>
      ) : (
        <span role="img" aria-label={label} title={label} className={styles.people}>
          {people}
        </span>
      )}
      <span className={styles.facts}>
        {[task.round > 1 && `Round ${task.round}`, task.own_copy && "Own copy"].filter(Boolean).join(" · ")}
      </span>
    </>
  );
}

function Settings({ task }: { task: Task }) {
  const editors = useEditors(task.project_id);
  const nameOf = useNames();
  const change = useMutation({
    mutationFn: (patch: Schemas["TaskPatch"]) => patchTask(task.id, patch),
    onSuccess: () => void refreshTask(task.id),
    scope: { id: task.id },
  });
  const shown = { ...task, ...(change.isPending && change.variables) };
  // Someone who has left the project is still named, until they are replaced.
  const choices = (current: string | null | undefined) =>
    [...new Set([...editors.map(({ user_id }) => user_id), ...(current ? [current] : [])])].map((id) => (
      <option key={id} value={id}>
        {nameOf(id)}
      </option>
    ));
  return (
    <div className={styles.settings}>
      {task.project_id ? (
        <>
          <Select
            label="Owner"
            value={shown.owner_id ?? ""}
            onChange={({ target }) => change.mutate({ owner_id: target.value })}
          >
            {choices(task.owner_id)}
          </Select>
          <Select
            label="Reviewer"
            value={shown.reviewer_id ?? ""}
            onChange={({ target }) => change.mutate({ reviewer_id: target.value || null })}
          >
            <option value="">Its owner</option>
            {choices(task.reviewer_id)}
          </Select>
        </>
      ) : (
        <p className={styles.hint}>Move it to a project to give it another owner or a reviewer.</p>
      )}
      <div>
        <Switch
          label="Work in its own copy"
          checked={Boolean(shown.own_copy)}
          disabled={isAtWork(task)}
          onChange={(own_copy) => change.mutate({ own_copy })}
        />
        <p className={styles.hint}>
          {isAtWork(task)
            ? "It can be changed once the agent has finished."
            : "It waits for no other task, and Accept merges it back."}
        </p>
      </div>
      <FormError error={change.error} />
    </div>
  );
}
