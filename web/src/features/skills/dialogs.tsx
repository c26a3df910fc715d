import { useState } from "react";
import { useLocation } from "wouter";
import { ApiError, api, fieldError, unwrap } from "@/api";
import { formatBytes } from "@/lib/format";
import { Field, TextField } from "@/ui";
import { FormDialog, useChange, useFields, VERBATIM } from "@/ui/forms";
import { tidyPath } from "./document";
import { hrefOf, MAIN_FILE, remember, type Skill, writeFile } from "./queries";
import styles from "./skills.module.css";

/** The server's limit. It stops reading a longer body, which a browser reports as a lost connection. */
const MAX_FILE_BYTES = 10_000_000;

interface DialogProps {
  skill: Skill;
  onClose(): void;
}

export function CategoryDialog({ skill: { id, category }, onClose }: DialogProps) {
  const { values, field } = useFields({ category: category ?? "" });
  const send = async () =>
    remember(await unwrap(api.PATCH("/api/v1/skills/{id}", { params: { path: { id } }, body: values })));
  const saving = useChange(["skills"], send, onClose);
  return (
    <FormDialog title="Set category" action="Save" mutation={saving} fields={["category"]} onClose={onClose}>
      <TextField
        label="Category"
        hint="People can search by it, and the agent can list by it. Leave it empty for none."
        error={fieldError(saving.error, "category")}
        {...field("category")}
      />
    </FormDialog>
  );
}

/** An empty file to write in, or one from this device. */
export function AddFileDialog({ skill, onClose }: DialogProps) {
  const [, navigate] = useLocation();
  const { values, field, change } = useFields({ path: "" });
  const [upload, setUpload] = useState<File>();
  const path = tidyPath(values.path);
  const exists = path === MAIN_FILE || skill.files.some((file) => file.path === path);

  async function send() {
    if (exists && !upload) throw new ApiError(409, "exists", "The skill has this file already.", "path");
    if (upload && upload.size > MAX_FILE_BYTES)
      throw new ApiError(
        413,
        "too_large",
        `A file may have ${formatBytes(MAX_FILE_BYTES)} at most.`,
        "content",
      );
    remember(await writeFile(skill.id, skill.version, values.path, upload ?? new Blob()));
  }
  const adding = useChange(["skills"], send, () => {
    onClose();
    navigate(hrefOf(skill.id, path));
  });
  function choose(file?: File) {
    setUpload(file);
    if (file && /(^|\/)$/.test(values.path)) change({ path: values.path + file.name });
  }

  const replaces = exists && upload && !adding.isPending;
  return (
    <FormDialog
      title="Add a file"
      description="The agent can read it, and its commands can run it."
      action={replaces ? "Replace file" : "Add file"}
      mutation={adding}
      fields={["path", "content"]}
      onClose={onClose}
    >
      <TextField
        label="Path"
        hint={replaces ? "The skill has this file already. It will be replaced." : "Such as scripts/run.sh"}
        error={fieldError(adding.error, "path")}
        required
        {...VERBATIM}
        {...field("path")}
      />
      <Field
        label="Upload"
        hint="Without one, the file starts empty."
        error={fieldError(adding.error, "content")}
      >
        {(control) => (
          <input
            type="file"
            className={styles.upload}
            {...control}
            onChange={({ target }) => choose(target.files?.[0])}
          />
        )}
      </Field>
    </FormDialog>
  );
}
