import { useMutation } from "@tanstack/react-query";
import { CirclePlay, MessageSquarePlus, Pause, Pencil, Play, Trash2 } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { fieldError } from "@/api";
import { showDialog } from "@/shell";
import { MenuItem, MenuSeparator, TextArea } from "@/ui";
import { FormDialog, RowMenu } from "@/ui/forms";
import { askToDelete, runNow, startRun, togglePaused } from "./actions";
import { hrefOf, type Schedule } from "./queries";

/** On the schedule's own page, Run now has a button, and deleting it leads back to the list. */
export function ScheduleMenu({ schedule, inList }: { schedule: Schedule; inList?: boolean }) {
  const [, navigate] = useLocation();
  const { id, name, status } = schedule;
  const toList = () => navigate("/schedules", { replace: true });
  return (
    <RowMenu name={name}>
      {inList && (
        <MenuItem icon={Play} onSelect={() => runNow(schedule, navigate)}>
          Run now
        </MenuItem>
      )}
      <MenuItem
        icon={MessageSquarePlus}
        onSelect={() => showDialog((close) => <RunDialog schedule={schedule} onClose={close} />)}
      >
        Run with a note
      </MenuItem>
      <MenuItem icon={Pencil} onSelect={() => navigate(`${hrefOf(id)}/edit`)}>
        Edit
      </MenuItem>
      {status !== "finished" && (
        <MenuItem icon={status === "paused" ? CirclePlay : Pause} onSelect={() => togglePaused(schedule)}>
          {status === "paused" ? "Resume" : "Pause"}
        </MenuItem>
      )}
      <MenuSeparator />
      <MenuItem icon={Trash2} danger onSelect={() => askToDelete(schedule, inList ? undefined : toList)}>
        Delete
      </MenuItem>
    </RowMenu>
  );
}

function RunDialog({ schedule, onClose }: { schedule: Schedule; onClose(): void }) {
  const [, navigate] = useLocation();
  const [text, setText] = useState("");
  const run = useMutation({ mutationFn: () => startRun(schedule, navigate, text), onSuccess: onClose });
  return (
    <FormDialog title="Run with a note" action="Run now" mutation={run} fields={["text"]} onClose={onClose}>
      <TextArea
        label="Note"
        hint="The agent reads it after the schedule's prompt, in this run only."
        rows={4}
        required
        value={text}
        error={fieldError(run.error, "text")}
        onChange={({ target }) => setText(target.value)}
      />
    </FormDialog>
  );
}
