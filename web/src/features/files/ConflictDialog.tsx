import { createPatch, FILE_HEADERS_ONLY } from "diff";
import { useMemo } from "react";
import { DiffView } from "@/code/DiffView";
import { Button, Dialog } from "@/ui";
import { FormError } from "@/ui/forms";
import type { OpenedFile } from "./queries";
import type { Editing } from "./useEditing";

const MAX_DIFF_MS = 1000;

export function ConflictDialog({
  name,
  theirs,
  editing,
}: {
  name: string;
  theirs: OpenedFile;
  editing: Editing;
}) {
  const theirText = theirs.kind === "text" ? theirs.text : undefined;
  const diff = useMemo(() => {
    const options = { timeout: MAX_DIFF_MS, context: 3, headerOptions: FILE_HEADERS_ONLY };
    if (theirText !== undefined)
      return createPatch("From their version to yours", theirText, editing.text, "", "", options);
  }, [theirText, editing.text]);
  const isGone = theirs.kind === "missing";
  return (
    <Dialog
      title={`${name} has ${isGone ? "gone" : "changed"}`}
      description={
        isGone
          ? "A teammate or the agent moved or deleted it while you were editing. Keeping yours makes it again."
          : "A teammate or the agent saved it while you were editing. The version that you choose replaces the other."
      }
      size={diff ? "wide" : "normal"}
      onClose={() => editing.setIsComparing(false)}
      actions={
        <>
          <Button onClick={editing.discard}>{isGone ? "Drop mine" : "Take theirs"}</Button>
          <Button variant="primary" busy={editing.isSaving} onClick={editing.keepMine}>
            Keep mine
          </Button>
        </>
      }
    >
      {diff ? <DiffView diff={diff} /> : !isGone && <p>The two are too different to compare here.</p>}
      <FormError error={editing.error} />
    </Dialog>
  );
}
