import { FolderRoot } from "lucide-react";
import { useState } from "react";
import { ApiError, api, upload } from "@/api";
import { Button, TextField, toast } from "@/ui";
import { FormDialog, useChange, useFields, VERBATIM } from "@/ui/forms";
import type { Browsing } from "./browsing";
import { moveEdits } from "./edits";
import { FileTree } from "./FileTree";
import styles from "./files.module.css";
import { contentUrl, isFolder, isWithin, nameOf, parentOf, pathOf, printable } from "./paths";

export interface FileDialogProps {
  browsing: Browsing;
  /** What is renamed or moved, or the folder in which something is made. */
  subject: string;
  onClose(): void;
}

function checked(name: string): string {
  if (!name.includes("/") && !["", ".", ".."].includes(name)) return name;
  throw new ApiError(422, "invalid_field", "A name cannot have a slash, or be only dots or spaces.");
}

function CreateDialog({ browsing, subject, onClose, kind }: FileDialogProps & { kind: "file" | "folder" }) {
  const { values, field } = useFields({ name: "" });
  const id = browsing.workspaceId;
  const create = useChange(
    ["files"],
    async () => {
      const path = subject + checked(values.name.trim());
      if (kind === "file") {
        await upload({
          method: "PUT",
          url: contentUrl(id, path),
          body: new Blob(),
          headers: { "if-none-match": "*" },
        });
        return path;
      }
      await api.POST("/api/v1/workspaces/{id}/folders", { params: { path: { id } }, body: { path } });
      return `${path}/`;
    },
    (place) => {
      onClose();
      browsing.go(place);
    },
  );
  return (
    <FormDialog title={`New ${kind}`} action="Create" mutation={create} onClose={onClose}>
      <TextField
        label="Name"
        hint={subject && `In ${printable(pathOf(subject))}`}
        required
        {...VERBATIM}
        {...field("name")}
      />
    </FormDialog>
  );
}

export const NewFileDialog = (props: FileDialogProps) => <CreateDialog {...props} kind="file" />;
export const NewFolderDialog = (props: FileDialogProps) => <CreateDialog {...props} kind="folder" />;

/** The view and unsaved changes follow what has moved. */
async function move({ workspaceId: id, place, go }: Browsing, from: string, toPath: string): Promise<void> {
  if (toPath === pathOf(from)) return;
  await api.POST("/api/v1/workspaces/{id}/move", {
    params: { path: { id } },
    body: { from: pathOf(from), to: toPath },
  });
  const to = isFolder(from) ? `${toPath}/` : toPath;
  moveEdits(id, from, to);
  if (isWithin(place, from)) go(to + place.slice(from.length), { replace: true });
}

export function RenameDialog({ browsing, subject, onClose }: FileDialogProps) {
  const { values, field } = useFields({ name: nameOf(subject) });
  const rename = useChange(
    ["files"],
    async () => move(browsing, subject, parentOf(subject) + checked(values.name.trim())),
    onClose,
  );
  return (
    <FormDialog
      title={isFolder(subject) ? "Rename folder" : "Rename file"}
      action="Rename"
      mutation={rename}
      onClose={onClose}
    >
      <TextField
        label="Name"
        required
        onFocus={({ target }) =>
          target.setSelectionRange(0, target.value.replace(/(.)\.[^.]*$/, "$1").length)
        }
        {...VERBATIM}
        {...field("name")}
      />
    </FormDialog>
  );
}

export function MoveDialog({ browsing, subject, onClose }: FileDialogProps) {
  const [folder, setFolder] = useState(parentOf(subject));
  const destination = folder ? printable(pathOf(folder)) : "the top folder";
  const send = useChange(
    ["files"],
    () => move(browsing, subject, folder + nameOf(subject)),
    () => {
      onClose();
      if (folder !== parentOf(subject)) toast(`Moved to ${destination}`);
    },
  );
  return (
    <FormDialog
      title={`Move ${printable(nameOf(subject))}`}
      description={`To ${destination}.`}
      action="Move"
      mutation={send}
      onClose={onClose}
    >
      <div className={styles.destinations}>
        <Button variant="ghost" icon={FolderRoot} aria-pressed={folder === ""} onClick={() => setFolder("")}>
          Top folder
        </Button>
        <FileTree
          label="Folders"
          workspaceId={browsing.workspaceId}
          root=""
          current={folder}
          filter={(place) => isFolder(place) && place !== subject}
          onOpen={setFolder}
        />
      </div>
    </FormDialog>
  );
}
