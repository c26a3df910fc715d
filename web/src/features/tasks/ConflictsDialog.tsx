import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, unwrap } from "@/api";
import { PathList } from "@/features/changes/PathList";
import { newId } from "@/lib/ids";
import { showDialog } from "@/shell";
import { toast } from "@/ui";
import { FormDialog } from "@/ui/forms";
import { refreshTask } from "./queries";

export function showConflicts(id: string, paths: string[]): void {
  showDialog((close) => <ConflictsDialog id={id} paths={paths} onClose={close} />);
}

const MAX_NAMED = 200;

const noteAbout = (paths: string[]) =>
  [
    "The workspace changed while you worked, and its changes are now in your copy. Settle the conflicts in these files, keeping what both sides meant, and leave no conflict markers. A file that is not text still has your version.",
    ...paths.slice(0, MAX_NAMED).map((path) => `- ${path}`),
    ...(paths.length > MAX_NAMED ? [`and ${paths.length - MAX_NAMED} more`] : []),
  ].join("\n");

function ConflictsDialog({ id, paths, onClose }: { id: string; paths: string[]; onClose(): void }) {
  const [key] = useState(newId);
  // A second update would find nothing new, though the first one's markers are still there.
  const [marked, setMarked] = useState<string[]>();
  const settle = useMutation({
    async mutationFn() {
      const params = { path: { id } };
      const conflicts =
        marked ?? (await unwrap(api.POST("/api/v1/tasks/{id}/update-copy", { params }))).conflicts;
      setMarked(conflicts);
      if (conflicts.length === 0) return "The copy is up to date, and can be accepted now";
      await api.POST("/api/v1/tasks/{id}/request-changes", {
        params: { ...params, header: { "Idempotency-Key": key } },
        body: { note: noteAbout(conflicts) },
      });
      return "The agent is settling the conflicts";
    },
    onSuccess(outcome) {
      void refreshTask(id);
      onClose();
      toast(outcome);
    },
  });
  return (
    <FormDialog
      title="The copy could not be merged"
      description="These files have changed both in this task and in the workspace. Nothing was merged."
      action="Ask the agent to settle"
      mutation={settle}
      onClose={onClose}
    >
      <PathList paths={paths} />
      <p>The workspace’s changes go into the task’s copy, and the result comes back for review.</p>
    </FormDialog>
  );
}
