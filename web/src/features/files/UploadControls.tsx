import { FileUp, FolderUp, Upload } from "lucide-react";
import { type ChangeEvent, type DragEvent, type ReactNode, useRef, useState } from "react";
import { Button, Menu, MenuItem } from "@/ui";
import type { Browsing } from "./browsing";
import { pickedFrom, readDropped } from "./dropped";
import styles from "./files.module.css";
import { isFolder, nameOf, parentOf, printable } from "./paths";
import { startUpload } from "./uploads";

export function UploadButton({ workspaceId, folder }: { workspaceId: string; folder: string }) {
  const fileInput = useRef<HTMLInputElement>(null);
  const folderInput = useRef<HTMLInputElement>(null);
  function onChange({ target }: ChangeEvent<HTMLInputElement>) {
    void startUpload(workspaceId, folder, pickedFrom(target.files ?? []));
    // Otherwise choosing the same file again would be no change.
    target.value = "";
  }
  return (
    <>
      <Menu
        label="Upload"
        placement="bottom-end"
        trigger={
          <Button variant="ghost" icon={Upload} aria-label="Upload">
            <span className={styles.wordy}>Upload</span>
          </Button>
        }
      >
        <MenuItem icon={FileUp} onSelect={() => fileInput.current?.click()}>
          Files
        </MenuItem>
        <MenuItem icon={FolderUp} onSelect={() => folderInput.current?.click()}>
          A folder
        </MenuItem>
      </Menu>
      <input ref={fileInput} type="file" hidden multiple onChange={onChange} />
      <input ref={folderInput} type="file" hidden {...{ webkitdirectory: "" }} onChange={onChange} />
    </>
  );
}

/** Uploads what is dropped: into the folder under the pointer, or else the one that is shown. */
export function DropZone({ browsing, children }: { browsing: Browsing; children: ReactNode }) {
  const [target, setTarget] = useState<string>();

  function claim(event: DragEvent): string | undefined {
    if (!browsing.canEdit || !event.dataTransfer.types.includes("Files")) return undefined;
    event.preventDefault();
    // Neither the editor inside nor a chat around it may take the files too.
    event.stopPropagation();
    const place =
      (event.target as Element).closest<HTMLElement>("[data-place]")?.dataset.place ?? browsing.place;
    return isFolder(place) ? place : parentOf(place);
  }

  return (
    <div
      className={styles.browser}
      onDragEnterCapture={(event) => setTarget(claim(event))}
      onDragOverCapture={(event) => setTarget(claim(event))}
      onDragLeaveCapture={(event) => {
        claim(event);
        if (!event.currentTarget.contains(event.relatedTarget as Node | null)) setTarget(undefined);
      }}
      onDropCapture={(event) => {
        const folder = claim(event);
        setTarget(undefined);
        if (folder !== undefined)
          void startUpload(browsing.workspaceId, folder, readDropped(event.dataTransfer));
      }}
    >
      {children}
      {target !== undefined && (
        <div className={styles.drop}>
          <p className="truncate">
            Drop to upload to {target ? printable(nameOf(target)) : "the top folder"}
          </p>
        </div>
      )}
    </div>
  );
}
