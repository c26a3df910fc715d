import { useMutation, useQuery } from "@tanstack/react-query";
import { Hourglass, Play } from "lucide-react";
import { Link } from "wouter";
import { useMe } from "@/features/users/useMe";
import { useDraft } from "@/lib/drafts";
import { formatCount } from "@/lib/format";
import { Banner, Button, TextArea } from "@/ui";
import { FormError } from "@/ui/forms";
import { askForChanges, moveTask } from "./moves";
import { useCanMove } from "./people";
import { patchTask, refreshTask, type Task, taskQuery } from "./queries";
import { ReviewBar } from "./ReviewBar";
import styles from "./tasks.module.css";

/** Above the composer: what the task waits for, and what a person can do about it. */
export default function TaskActions({ id }: { id: string }) {
  const task = useQuery(taskQuery(id)).data;
  return task && <Actions task={task} />;
}

function Actions({ task }: { task: Task }) {
  const canMove = useCanMove(task);
  if (task.text) return <Brief task={task} canEdit={canMove} />;
  if (task.blocked_by)
    return (
      <Banner icon={Hourglass}>
        Waits for <Link href={`/t/${task.blocked_by.id}`}>{task.blocked_by.title}</Link>, which has the turn
        in this workspace.
      </Banner>
    );
  if (!canMove) return null;
  if (task.status === "in_review") return <ReviewBar task={task} className={styles.card} />;
  if (task.state !== "failed" && task.state !== "stopped") return null;
  return (
    <div className={`${styles.card} ${styles.bar}`}>
      <p>{task.state === "failed" ? "This task has failed." : "This task has stopped."}</p>
      <div className={styles.buttons}>
        {task.has_result && <Button onClick={() => moveTask(task, "in_review")}>Back to Review</Button>}
        <Button icon={Play} onClick={() => askForChanges(task)}>
          Send it on
        </Button>
      </div>
    </div>
  );
}

/** What a task that has not started will be asked. */
function Brief({ task, canEdit }: { task: Task; canEdit: boolean }) {
  // The mark tells an emptied field from one that has not been touched.
  const [draft, setDraft] = useDraft(`${useMe().id}:brief:${task.id}`);
  const text = draft ? draft.slice(1) : (task.text ?? "");
  const isEdited = text !== task.text;
  const save = useMutation({
    mutationFn: (status: "in_progress" | undefined) =>
      patchTask(task.id, { status, text: isEdited ? text : undefined }),
    onSuccess() {
      setDraft("");
      void refreshTask(task.id);
    },
  });
  const label = task.goal_turns ? `Goal, for up to ${formatCount(task.goal_turns, "turn")}` : "Request";
  return (
    <div className={`${styles.card} ${styles.brief}`}>
      <TextArea
        label={label}
        hint={canEdit && "A message sent below is added to this, and starts the task."}
        rows={3}
        readOnly={!canEdit || save.isPending}
        value={text}
        onChange={({ target }) => setDraft(`*${target.value}`)}
      />
      <FormError error={save.error} />
      {canEdit && (
        <div className={styles.buttons}>
          {isEdited && (
            <Button busy={save.isPending && !save.variables} onClick={() => save.mutate(undefined)}>
              Save
            </Button>
          )}
          <Button
            variant="primary"
            icon={Play}
            busy={save.isPending && Boolean(save.variables)}
            onClick={() => save.mutate("in_progress")}
          >
            Start
          </Button>
        </div>
      )}
    </div>
  );
}
