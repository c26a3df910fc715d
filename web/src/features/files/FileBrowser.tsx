import { Ellipsis } from "lucide-react";
import { useLayoutEffect, useRef } from "react";
import { messageOf } from "@/api";
import { useStore } from "@/lib/store";
import { Banner, Button, IconButton, Menu } from "@/ui";
import { Breadcrumbs } from "./Breadcrumbs";
import type { Browsing } from "./browsing";
import { unsavedFiles } from "./edits";
import { FileTree } from "./FileTree";
import styles from "./files.module.css";
import { isFolder, nameOf, printable } from "./paths";
import { DropZone, UploadButton } from "./UploadControls";
import { UploadStatus } from "./UploadStatus";
import { useFileActions } from "./useFileActions";
import { FileView, FolderView } from "./views";

/** One place of a workspace at a time and, with `withTree`, all of it to the side. */
export function FileBrowser({ withTree, ...browsing }: Browsing & { withTree?: boolean }) {
  const { workspaceId, place, canEdit, go } = browsing;
  const { menuItems, newFile, removal, dialog } = useFileActions(browsing);
  const unsaved = useStore(unsavedFiles).find(
    (file) => file.workspaceId === workspaceId && file.path !== place,
  );

  const pane = useRef<HTMLDivElement>(null);
  const shownPlace = useRef(place);
  useLayoutEffect(() => {
    // The row or the crumb that led here has gone, and the focus with it.
    if (shownPlace.current !== place && document.activeElement === document.body) pane.current?.focus();
    shownPlace.current = place;
  }, [place]);

  return (
    <DropZone browsing={browsing}>
      {/* At the top it would only repeat what is beside it. */}
      {withTree && place !== "" && (
        <div className={styles.side}>
          <FileTree label="Workspace" workspaceId={workspaceId} root="" current={place} onOpen={go} />
        </div>
      )}
      <div ref={pane} tabIndex={-1} className={styles.pane}>
        <div className={styles.toolbar}>
          <Breadcrumbs browsing={browsing} />
          {canEdit && isFolder(place) && <UploadButton workspaceId={workspaceId} folder={place} />}
          <Menu
            label={printable(nameOf(place)) || "All files"}
            placement="bottom-end"
            trigger={
              <IconButton icon={Ellipsis} label={isFolder(place) ? "Folder actions" : "File actions"} />
            }
          >
            {menuItems(place)}
          </Menu>
        </div>
        {removal.isError && (
          <Banner bar tone="danger" title="It was not deleted." onDismiss={removal.reset}>
            {messageOf(removal.error)}
          </Banner>
        )}
        {unsaved && (
          <Banner
            bar
            tone="warn"
            action={
              <Button size="small" onClick={() => go(unsaved.path)}>
                Open
              </Button>
            }
          >
            {printable(nameOf(unsaved.path))} has unsaved changes.
          </Banner>
        )}
        <UploadStatus workspaceId={workspaceId} />
        {isFolder(place) ? (
          <FolderView
            key={place}
            browsing={browsing}
            menuItems={menuItems}
            onNewFile={() => newFile(place)}
          />
        ) : (
          <FileView key={place} browsing={browsing} />
        )}
      </div>
      {dialog}
    </DropZone>
  );
}
