import { useMutation } from "@tanstack/react-query";
import { X } from "lucide-react";
import { useMemo } from "react";
import { api, fieldError } from "@/api";
import { placeOf, useReviewDraft } from "@/features/changes/draft";
import { newId } from "@/lib/ids";
import { hasMod } from "@/lib/keyboard";
import { showDialog } from "@/shell";
import { IconButton, TextArea } from "@/ui";
import { FormDialog } from "@/ui/forms";
import { sendOnward } from "./onward";
import { refreshTask, type Task } from "./queries";
import styles from "./tasks.module.css";

export function showRequest(task: Task): void {
  showDialog((close) => <RequestDialog task={task} onClose={close} />);
}

/** Sends a task back to the agent: with changes to a result, or onward if it has none. */
function RequestDialog({ task, onClose }: { task: Task; onClose(): void }) {
  const { note, setNote, comments, remove, clear } = useReviewDraft(task.id);
  const isReview = task.has_result || comments.length > 0;
  const resumesGoal = !isReview && task.goal?.status === "paused";
  const attempt = useMemo(() => ({ key: newId(), note: note.trim(), comments }), [note, comments]);
  const send = useMutation({
    mutationFn(): Promise<unknown> {
      const { key, ...body } = attempt;
      if (!isReview) return sendOnward(task.id, { key, resumesGoal, note: body.note });
      const params = { path: { id: task.id }, header: { "Idempotency-Key": key } };
      return api.POST("/api/v1/tasks/{id}/request-changes", { params, body });
    },
    onSuccess() {
      clear();
      void refreshTask(task.id);
      onClose();
    },
  });
  const canBeEmpty = isReview ? comments.length > 0 : Boolean(task.run_id);
  const whenEmpty = resumesGoal ? "its goal is resumed" : "the agent is told to continue";
  return (
    <FormDialog
      title={isReview ? "Request changes" : "Send it on"}
      description={task.title}
      action="Send to the agent"
      mutation={{ ...send, mutate: () => send.isPending || send.mutate() }}
      fields={["note"]}
      onClose={onClose}
    >
      <TextArea
        label={isReview ? "What should change?" : "What should the agent do?"}
        hint={!isReview && canBeEmpty ? `Left empty, ${whenEmpty}.` : undefined}
        rows={4}
        required={!canBeEmpty}
        data-autofocus
        value={note}
        error={fieldError(send.error, "note")}
        onChange={({ target }) => setNote(target.value)}
        onKeyDown={(event) =>
          event.key === "Enter" && hasMod(event) && event.currentTarget.form?.requestSubmit()
        }
      />
      {comments.length > 0 && (
        <ul aria-label="Line comments" className={styles.comments}>
          {comments.map((comment) => (
            <li key={`${placeOf(comment)} ${comment.quote}`}>
              <p>
                <span className={styles.place}>{placeOf(comment)}</span>
                {comment.text}
              </p>
              <IconButton
                icon={X}
                label="Remove"
                aria-label={`Remove the comment on ${placeOf(comment)}`}
                size="small"
                onClick={() => remove(comment)}
              />
            </li>
          ))}
        </ul>
      )}
    </FormDialog>
  );
}
