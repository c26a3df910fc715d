import { createPatch, FILE_HEADERS_ONLY } from "diff";
import { DiffView } from "@/code/DiffView";
import { Banner, Button, Dialog } from "@/ui";
import type { Editing } from "./useEditing";

const DIFF_OPTIONS = { timeout: 1000, context: 3, headerOptions: FILE_HEADERS_ONLY };

interface ClashesProps {
  editing: Pick<Editing, "clashes" | "isComparing" | "setIsComparing" | "keepMine" | "takeTheirs">;
  /** What is being edited, as the subject of a sentence. */
  name: string;
  /** A field's name, and its value in words. */
  describe(field: string, value: unknown): { label: string; text: string };
}

/** Says that someone else has changed the same thing, and lets the person choose between the two. */
export function Clashes({ editing, name, describe }: ClashesProps) {
  if (editing.clashes.length === 0) return null;
  const review = (
    <Button size="small" onClick={() => editing.setIsComparing(true)}>
      Review
    </Button>
  );
  return (
    <>
      <Banner tone="warn" action={review}>
        {name} has changed since you began editing.
      </Banner>
      {editing.isComparing && <Comparison editing={editing} name={name} describe={describe} />}
    </>
  );
}

function Comparison({ editing, name, describe }: ClashesProps) {
  const diffs = editing.clashes.map(({ field, theirs, mine }) => {
    const [before, after] = [describe(field, theirs), describe(field, mine)];
    const whole = (text: string) => text.replace(/\n?$/, "\n");
    return createPatch(after.label, whole(before.text), whole(after.text), "", "", DIFF_OPTIONS) ?? "";
  });
  const diff = diffs.join("");
  return (
    <Dialog
      title={`${name} has changed`}
      description="It was saved elsewhere while you were editing. Lines with − are theirs, and lines with + are yours."
      size="wide"
      onClose={() => editing.setIsComparing(false)}
      actions={
        <>
          <Button onClick={editing.takeTheirs}>Take theirs</Button>
          <Button variant="primary" onClick={editing.keepMine}>
            Keep mine
          </Button>
        </>
      }
    >
      {diff ? <DiffView diff={diff} /> : <p>The two are too different to compare here.</p>}
    </Dialog>
  );
}
