import { Upload } from "lucide-react";
import { type DragEvent, type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { canWriteIn, type Project } from "@/features/projects/useProject";
import { attempt } from "@/shell";
import styles from "./Chats.module.css";

/** Takes exported chats that are dropped on its children, into the project if one is given. */
export function ImportZone({ project, children }: { project?: Project; children: ReactNode }) {
  const [, navigate] = useLocation();
  const [isOver, setIsOver] = useState(false);

  /** Keeps a drag of files from the open chat, which would attach them. */
  function claim(event: DragEvent): boolean {
    if (!event.dataTransfer.types.includes("Files") || (project && !canWriteIn(project))) return false;
    event.preventDefault();
    event.stopPropagation();
    return true;
  }

  function onDrop(event: DragEvent) {
    setIsOver(false);
    if (!claim(event)) return;
    const files = [...event.dataTransfer.files];
    void attempt("Nothing was imported.", async () =>
      (await import("./importChats")).importChats(files, { project, navigate }),
    );
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the Import button does the same
    <div
      className={styles.zone}
      onDragEnter={claim}
      onDragOver={(event) => setIsOver(claim(event))}
      onDragLeave={(event) => {
        if (claim(event) && !event.currentTarget.contains(event.relatedTarget as Node)) setIsOver(false);
      }}
      onDrop={onDrop}
    >
      {children}
      {isOver && (
        <div className={styles.target}>
          <Upload />
          Drop an exported chat to import it
        </div>
      )}
    </div>
  );
}
