import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, fieldError, type Schemas, unwrap } from "@/api";
import { projectsQuery } from "@/features/projects/queries";
import styles from "@/features/settings/settings.module.css";
import { useMe } from "@/features/users/useMe";
import { Checkbox, Select, TextField } from "@/ui";
import { FormDialog, useChange, useFields, VERBATIM } from "@/ui/forms";

export function NewWorkspaceDialog({ onClose }: { onClose(): void }) {
  const projects = useQuery(projectsQuery).data?.filter(({ role }) => role !== "viewer") ?? [];
  const { data: roots } = useQuery({
    queryKey: ["workspace-roots"],
    queryFn: async () => (await unwrap(api.GET("/api/v1/workspace-roots"))).roots,
    enabled: useMe().role === "admin",
  });
  const [isExisting, setIsExisting] = useState(false);
  const { values, field } = useFields({ name: "", project: "", path: "" });
  const body = {
    name: values.name,
    project_id: values.project || null,
    path: isExisting ? values.path : null,
  };
  const create = useChange(["workspaces"], () => api.POST("/api/v1/workspaces", { body }), onClose);

  return (
    <FormDialog
      title="New workspace"
      action="Create workspace"
      mutation={create}
      fields={["name", "path"]}
      onClose={onClose}
    >
      <TextField
        label="Name"
        autoComplete="off"
        required
        error={fieldError(create.error, "name")}
        {...field("name")}
      />
      {projects.length > 0 && (
        <Select label="Belongs to" hint="A project's members all see its files." {...field("project")}>
          <option value="">Only you</option>
          {projects.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </Select>
      )}
      {roots?.length === 0 && (
        <p className={styles.muted}>
          To use a folder that is on the server already, set STOA_WORKSPACE_ROOTS.
        </p>
      )}
      {Boolean(roots?.length) && (
        <Checkbox label="Use a folder that is on the server" checked={isExisting} onChange={setIsExisting} />
      )}
      {isExisting && (
        <TextField
          label="Folder"
          hint={`Its full path, under ${roots?.join(" or ")}.`}
          required
          error={fieldError(create.error, "path")}
          {...VERBATIM}
          {...field("path")}
        />
      )}
    </FormDialog>
  );
}

export function RenameWorkspaceDialog({
  workspace,
  onClose,
}: {
  workspace: Schemas["Workspace"];
  onClose(): void;
}) {
  const { values, field } = useFields({ name: workspace.name });
  const rename = useChange(
    ["workspaces"],
    () => api.PATCH("/api/v1/workspaces/{id}", { params: { path: { id: workspace.id } }, body: values }),
    onClose,
  );
  return (
    <FormDialog
      title="Rename workspace"
      action="Rename"
      mutation={rename}
      fields={["name"]}
      onClose={onClose}
    >
      <TextField
        label="Name"
        autoComplete="off"
        required
        error={fieldError(rename.error, "name")}
        {...field("name")}
      />
    </FormDialog>
  );
}
