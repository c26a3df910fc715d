import { useMutation } from "@tanstack/react-query";
import { api, fieldError, type Schemas } from "@/api";
import { newId } from "@/lib/ids";
import { TextArea, TextField } from "@/ui";
import { FormDialog, useFields } from "@/ui/forms";

export interface GoalDialogProps {
  /** Runs the request in the open chat, or in one made for it. */
  inChat(start: (sessionId: string) => Promise<unknown>): Promise<unknown>;
  /** The goal that this one takes the place of. */
  current?: Schemas["Goal"] | null;
  onClose(): void;
}

export default function GoalDialog({ inChat, current, onClose }: GoalDialogProps) {
  const { values, field } = useFields({ text: "", max_turns: "20" });
  const start = useMutation({
    mutationFn: () =>
      inChat((id) =>
        api.PUT("/api/v1/sessions/{id}/goal", {
          params: { path: { id }, header: { "Idempotency-Key": newId() } },
          body: { text: values.text, max_turns: Number(values.max_turns) },
        }),
      ),
    onSuccess: onClose,
  });
  return (
    <FormDialog
      title="Set a goal"
      description="The agent keeps working, turn after turn, until a judging model finds the goal reached."
      action="Start"
      mutation={start}
      fields={["text", "max_turns"]}
      onClose={onClose}
    >
      <TextArea
        label="Goal"
        hint={current && current.status !== "done" ? "It replaces this chat’s present goal." : undefined}
        placeholder="All tests pass, and the changelog says why"
        rows={3}
        required
        data-autofocus
        error={fieldError(start.error, "text")}
        {...field("text")}
      />
      <TextField
        label="Most turns"
        hint="It pauses after this many."
        type="number"
        min={1}
        max={500}
        required
        error={fieldError(start.error, "max_turns")}
        {...field("max_turns")}
      />
    </FormDialog>
  );
}
