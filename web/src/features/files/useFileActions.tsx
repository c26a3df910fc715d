import { Download, FilePlus, FolderInput, FolderPlus, Pencil, Trash2 } from "lucide-react";
import { type ComponentType, useState } from "react";
import { api } from "@/api";
import { confirm, MenuItem, MenuSeparator } from "@/ui";
import { useChange } from "@/ui/forms";
import type { Browsing } from "./browsing";
import { moveEdits } from "./edits";
import {
  type FileDialogProps,
  MoveDialog,
  NewFileDialog,
  NewFolderDialog,
  RenameDialog,
} from "./fileDialogs";
import { downloadUrl, isFolder, isWithin, nameOf, parentOf, pathOf, printable } from "./paths";

function download(url: string) {
  const link = document.createElement("a");
  link.href = url;
  link.download = "";
  link.click();
}

/** The menu items of any file or folder, and the dialog that one of them has opened. */
export function useFileActions(browsing: Browsing) {
  const { workspaceId: id, canEdit } = browsing;
  const [open, setOpen] = useState<{ Dialog: ComponentType<FileDialogProps>; subject: string }>();
  const removal = useChange(["files"], async (place: string) => {
    await api.DELETE("/api/v1/workspaces/{id}/content", {
      params: { path: { id }, query: { path: pathOf(place) } },
    });
    moveEdits(id, place);
    if (isWithin(browsing.place, place)) browsing.go(parentOf(place), { replace: true });
  });

  async function remove(place: string) {
    const isConfirmed = await confirm({
      title: `Delete ${printable(nameOf(place))}?`,
      message: `${isFolder(place) ? "All that is in it goes too. " : ""}This cannot be undone.`,
      action: isFolder(place) ? "Delete folder" : "Delete file",
      danger: true,
    });
    if (isConfirmed) removal.mutate(place);
  }

  const menuItems = (subject: string) => (
    <>
      {canEdit && isFolder(subject) && (
        <>
          <MenuItem icon={FilePlus} onSelect={() => setOpen({ Dialog: NewFileDialog, subject })}>
            New file
          </MenuItem>
          <MenuItem icon={FolderPlus} onSelect={() => setOpen({ Dialog: NewFolderDialog, subject })}>
            New folder
          </MenuItem>
          <MenuSeparator />
        </>
      )}
      <MenuItem icon={Download} onSelect={() => download(downloadUrl(id, subject))}>
        {isFolder(subject) ? "Download as zip" : "Download"}
      </MenuItem>
      {canEdit && subject !== "" && (
        <>
          <MenuItem icon={Pencil} onSelect={() => setOpen({ Dialog: RenameDialog, subject })}>
            Rename
          </MenuItem>
          <MenuItem icon={FolderInput} onSelect={() => setOpen({ Dialog: MoveDialog, subject })}>
            Move
          </MenuItem>
          <MenuItem icon={Trash2} danger onSelect={() => remove(subject)}>
            Delete
          </MenuItem>
        </>
      )}
    </>
  );

  return {
    menuItems,
    removal,
    newFile: (subject: string) => setOpen({ Dialog: NewFileDialog, subject }),
    dialog: open && (
      <open.Dialog browsing={browsing} subject={open.subject} onClose={() => setOpen(undefined)} />
    ),
  };
}
