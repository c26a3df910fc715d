import { useMutation, useQuery } from "@tanstack/react-query";
import { ChevronDown, ChevronRight } from "lucide-react";
import { type KeyboardEvent, useMemo, useState } from "react";
import { api, fieldError, unwrap } from "@/api";
import { offerPush } from "@/features/notifications/PushOffer";
import { projectsQuery } from "@/features/projects/queries";
import { canWriteIn } from "@/features/projects/useProject";
import { useMe } from "@/features/users/useMe";
import { useDraft } from "@/lib/drafts";
import { newId } from "@/lib/ids";
import { hasMod } from "@/lib/keyboard";
import { showDialog } from "@/shell";
import { Button, Dialog, Select, Stack, TextArea, toast } from "@/ui";
import { FormError } from "@/ui/forms";
import { refreshTask, type Task } from "./queries";
import { type Options, TaskOptions } from "./TaskOptions";
import styles from "./tasks.module.css";

export function showNewTask(onMade?: (task: Task) => void): void {
  showDialog((close) => <NewTaskDialog onMade={onMade} onClose={close} />);
}

function NewTaskDialog({ onMade, onClose }: { onMade?(task: Task): void; onClose(): void }) {
  const me = useMe();
  const [text, setText] = useDraft(`${me.id}:new-task`);
  const projects = useQuery(projectsQuery).data?.filter(canWriteIn) ?? [];
  const [chosen, choose] = useState(() => new URLSearchParams(location.search).get("project"));
  const project_id = projects.find(({ id }) => id === chosen)?.id ?? null;
  const [options, setOptions] = useState<Options>({});
  const [showsOptions, setShowsOptions] = useState(false);
  // The same request sent again, after an answer that was lost, makes no second task.
  const attempt = useMemo(
    () => ({ key: newId(), body: { ...options, text, project_id } }),
    [options, text, project_id],
  );
  const create = useMutation({
    mutationFn: (status: "backlog" | "in_progress") =>
      unwrap(
        api.POST("/api/v1/tasks", {
          params: { header: { "Idempotency-Key": `${attempt.key}-${status}` } },
          body: { ...attempt.body, status },
        }),
      ),
    onSuccess(task) {
      setText("");
      void refreshTask(task.id);
      onClose();
      onMade?.(task);
      toast(task.status === "backlog" ? "Saved to the backlog" : "Task started");
      if (task.status !== "backlog") offerPush(me.id);
    },
  });
  const send: typeof create.mutate = (status) => create.isPending || create.mutate(status);
  const isSending = (status: string) => create.isPending && create.variables === status;
  const onKeyDown = (event: KeyboardEvent<HTMLTextAreaElement>) =>
    event.key === "Enter" && hasMod(event) && event.currentTarget.form?.requestSubmit();

  return (
    <Dialog
      title="New task"
      onClose={onClose}
      onSubmit={() => send("in_progress")}
      actions={
        <>
          <Button
            busy={isSending("backlog")}
            onClick={({ currentTarget }) => currentTarget.form?.reportValidity() && send("backlog")}
          >
            Save to backlog
          </Button>
          <Button type="submit" variant="primary" busy={isSending("in_progress")}>
            Start
          </Button>
        </>
      }
    >
      <Stack gap={12}>
        <TextArea
          label="What should the agent do?"
          rows={4}
          required
          data-autofocus
          value={text}
          error={fieldError(create.error, "text")}
          onChange={({ target }) => setText(target.value)}
          onKeyDown={onKeyDown}
        />
        {projects.length > 0 && (
          <Select
            label="Project"
            value={project_id ?? ""}
            onChange={({ target }) => {
              choose(target.value);
              // These belong to the project that was chosen before.
              setOptions({ ...options, workspace_id: null, reviewer_id: null, profile_id: null });
            }}
          >
            <option value="">None: only you see it</option>
            {projects.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </Select>
        )}
        <Button
          variant="ghost"
          icon={showsOptions ? ChevronDown : ChevronRight}
          aria-expanded={showsOptions}
          className={styles.disclosure}
          onClick={() => setShowsOptions(!showsOptions)}
        >
          Options
        </Button>
        {showsOptions && (
          <TaskOptions
            projectId={project_id}
            value={options}
            onChange={(change) => setOptions({ ...options, ...change })}
          />
        )}
        <FormError error={create.error} fields={["text"]} />
      </Stack>
    </Dialog>
  );
}
