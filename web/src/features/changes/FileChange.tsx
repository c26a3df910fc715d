import { useQuery } from "@tanstack/react-query";
import { ChevronDown, ChevronRight, Undo2 } from "lucide-react";
import { useState } from "react";
import { messageOf } from "@/api";
import { UnfoldButton } from "@/code/CodeFrame";
import { DiffStat } from "@/code/DiffView";
import { Banner, Chip, IconButton } from "@/ui";
import { Diff } from "./Diff";
import styles from "./File.module.css";
import { type ChangedFile, fileQuery, type Selection } from "./queries";
import { useUndo } from "./useUndo";
import { notesOn } from "./wording";

interface FileChangeProps {
  sessionId: string;
  selection: Selection;
  file: ChangedFile;
  /** The same file comes just before it. */
  isAgain: boolean;
  canUndo: boolean;
  canComment: boolean;
}

export function FileChange({
  sessionId,
  selection,
  file: listed,
  isAgain,
  canUndo,
  canComment,
}: FileChangeProps) {
  const [isOpen, setIsOpen] = useState(true);
  const [isWanted, setIsWanted] = useState(false);
  const whole = useQuery({
    ...fileQuery(sessionId, selection, listed),
    enabled: isWanted && listed.is_diff_left_out,
  });
  const file = (listed.is_diff_left_out && whole.data) || listed;
  const { path, kind, added, removed, diff } = file;
  const undo = useUndo(sessionId, { ...selection, path }, `the changes to ${path} that are shown`);
  const notes = [...(isAgain ? ["Changed again, after someone else had edited it."] : []), ...notesOn(file)];
  return (
    <section className={styles.file}>
      <div className={styles.header}>
        <button
          type="button"
          aria-expanded={isOpen}
          className={styles.name}
          onClick={() => setIsOpen(!isOpen)}
        >
          {isOpen ? <ChevronDown /> : <ChevronRight />}
          <span>{path}</span>
        </button>
        {kind === "added" && <Chip tone="ok">New</Chip>}
        {kind === "deleted" && <Chip tone="danger">Deleted</Chip>}
        {added + removed > 0 && <DiffStat added={added} removed={removed} />}
        {canUndo && (
          <IconButton
            icon={Undo2}
            label="Undo this file"
            aria-label={`Undo ${path}`}
            size="small"
            busy={undo.isPending}
            onClick={undo.ask}
          />
        )}
      </div>
      {file.is_edited_since && (
        <p className={styles.note}>
          <Chip tone="warn">Edited since</Chip> It is no longer as shown.
        </p>
      )}
      {undo.error && (
        <Banner tone="danger" className={styles.refusal} onDismiss={undo.reset}>
          {messageOf(undo.error)}
        </Banner>
      )}
      {isOpen && (
        <div className={styles.body}>
          {notes.length > 0 && <p className={styles.note}>{notes.join(" ")}</p>}
          {diff && <Diff {...{ sessionId, path, diff, canComment }} />}
          {whole.error && <p className={styles.note}>{messageOf(whole.error)}</p>}
          {file.is_diff_left_out && (
            <UnfoldButton onClick={() => (isWanted ? whole.refetch() : setIsWanted(true))}>
              {whole.isFetching ? "Loading…" : "Show the diff"}
            </UnfoldButton>
          )}
        </div>
      )}
    </section>
  );
}
