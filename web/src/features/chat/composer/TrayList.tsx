import { CircleAlert, File, X } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { cx } from "@/lib/cx";
import { formatBytes } from "@/lib/format";
import { IconButton, Progress } from "@/ui";
import styles from "./Composer.module.css";
import type { TrayFile } from "./tray";

export function TrayList({ files, onRemove }: { files: TrayFile[]; onRemove(id: string): void }) {
  if (files.length === 0) return null;
  return (
    <ul aria-label="Attachments" className={styles.tray}>
      {files.map(({ id, file, previewUrl, progress, error }) => (
        <li key={id} className={cx(styles.file, error && styles.refused)}>
          {error ? <CircleAlert /> : previewUrl ? <img src={previewUrl} alt="" /> : <File />}
          <div>
            <p className="truncate" dir="auto">
              {file.name}
            </p>
            {progress === undefined ? (
              <small role={error && "alert"}>{error ?? formatBytes(file.size)}</small>
            ) : (
              <Progress label={`Uploading ${file.name}`} value={progress} />
            )}
          </div>
          <IconButton
            icon={X}
            label="Remove"
            aria-label={`Remove ${file.name}`}
            size="small"
            onClick={() => onRemove(id)}
          />
        </li>
      ))}
    </ul>
  );
}

/** Takes files that are dropped anywhere on the page proper. Returns whether some are being held over it. */
export function useFileDrop(onFiles: (files: File[]) => void): boolean {
  const [isOver, setIsOver] = useState(false);
  const onDrag = useEffectEvent((event: DragEvent) => {
    const { type, dataTransfer, target, defaultPrevented } = event;
    // The sidebar and the files panel have uses of their own for a drop.
    const isInPage = target instanceof Element && target.closest("main") && !target.closest("dialog");
    const isOurs = Boolean(isInPage && !defaultPrevented && dataTransfer?.types.includes("Files"));
    setIsOver(isOurs && type === "dragover");
    if (!isOurs) return;
    event.preventDefault();
    if (type === "drop") onFiles([...(dataTransfer?.files ?? [])]);
  });
  useEffect(() => {
    const ended = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const)
      document.addEventListener(type, (event) => onDrag(event), { signal: ended.signal });
    return () => ended.abort();
  }, []);
  return isOver;
}
