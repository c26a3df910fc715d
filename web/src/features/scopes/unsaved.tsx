import { Pencil } from "lucide-react";
import type { ReactNode } from "react";
import { CodeBlock } from "@/code/CodeBlock";
import { Banner, Button, Chip, confirm, Row, Stack } from "@/ui";
import { useEdits } from "./edits";
import styles from "./scopes.module.css";
import type { Editing } from "./useEditing";

/** Marks, in a list, what this browser has unsaved changes to. */
export function UnsavedChip({ id }: { id: string }) {
  const [edits] = useEdits(id);
  if (edits.length === 0) return null;
  return (
    <Chip tone="warn" icon={Pencil}>
      Unsaved
    </Chip>
  );
}

interface SaveBarProps {
  editing: Pick<Editing, "isUnsaved" | "isSaving" | "hasSaved" | "discard">;
  /** The verb, for what does not exist yet. */
  create?: string;
  /** Why it could not be saved. */
  children?: ReactNode;
}

/** The foot of a form, which stays in view. */
export function SaveBar({ editing, create, children }: SaveBarProps) {
  const { isUnsaved, isSaving, hasSaved, discard } = editing;
  return (
    <Stack gap={8} className={styles.saveBar}>
      {children}
      <Row>
        <p role="status">{!create && (isUnsaved ? "Unsaved" : hasSaved && "Saved")}</p>
        {isUnsaved && (
          <Button variant="ghost" onClick={discard}>
            Discard
          </Button>
        )}
        <Button type="submit" variant="primary" busy={isSaving} disabled={!isUnsaved && !create}>
          {create ?? "Save"}
        </Button>
      </Row>
    </Stack>
  );
}

/** Unsaved text that can no longer be saved where it was typed. With `field`, only that one's. */
export function Orphaned({ id, field }: { id: string; field?: string }) {
  const [edits, update] = useEdits(id);
  const isMeant = (edit: { field: string }) => field === undefined || edit.field === field;
  const texts = edits.filter(isMeant).flatMap((it) => (typeof it.mine === "string" ? [it] : []));
  if (texts.length === 0) return null;

  async function discard() {
    const question = { title: "Discard your changes?", message: "This cannot be undone.", action: "Discard" };
    if (await confirm({ ...question, danger: true })) update((now) => now.filter((it) => !isMeant(it)));
  }
  const action = (
    <Button size="small" onClick={discard}>
      Discard
    </Button>
  );
  return (
    <Stack gap={8}>
      <Banner tone="warn" action={action}>
        Your changes can no longer be saved here. Copy what you want to keep.
      </Banner>
      {texts.map((edit) => (
        <Stack key={edit.field} gap={4}>
          {!field && <p className="truncate">{edit.field}</p>}
          <CodeBlock source={String(edit.mine)} language="text" />
        </Stack>
      ))}
    </Stack>
  );
}
