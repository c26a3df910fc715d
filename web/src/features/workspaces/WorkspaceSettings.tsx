import { Check, HardDrive, Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link, useSearchParams } from "wouter";
import { api } from "@/api";
import { describeAccess } from "@/features/network/access";
import styles from "@/features/settings/settings.module.css";
import { Button, Chip, type Column, confirm, MenuItem, Row, SettingsSection, Stack, Table } from "@/ui";
import { FormError, Loaded, RowMenu, useChange } from "@/ui/forms";
import { NewWorkspaceDialog, RenameWorkspaceDialog } from "./dialogs";
import { type OwnedWorkspace, useWorkspaces } from "./useWorkspaces";
import { WorkspaceDetails } from "./WorkspaceDetails";

const COLUMNS: Column<OwnedWorkspace>[] = [
  {
    header: "Name",
    cell: ({ id, name, is_default, is_registered }) => (
      <Row>
        <Link href={`/settings/workspaces?workspace=${id}`}>{name}</Link>
        {is_default && (
          <Chip tone="accent" icon={Check}>
            Default
          </Chip>
        )}
        {is_registered && <Chip icon={HardDrive}>Server folder</Chip>}
      </Row>
    ),
  },
  {
    header: "Belongs to",
    cell: ({ project_id, owner }) => (
      <span className={styles.breakable}>{project_id ? owner : "Only you"}</span>
    ),
  },
  { header: "Network", cell: ({ allowed_hosts }) => describeAccess(allowed_hosts) },
];

export default function WorkspaceSettings() {
  const id = useSearchParams()[0].get("workspace");
  return id ? <WorkspaceDetails key={id} id={id} /> : <WorkspaceList />;
}

function WorkspaceList() {
  const [open, setOpen] = useState<OwnedWorkspace | "new">();
  const close = () => setOpen(undefined);
  const change = useChange(["workspaces"], (send: () => Promise<unknown>) => send());
  const at = (id: string) => ({ params: { path: { id } } });

  async function remove({ id, name, is_registered }: OwnedWorkspace) {
    const files = is_registered ? "Its files stay on the server." : "Its files are deleted for good.";
    const message = `${files} Chats that use it go on in the default workspace.`;
    if (await confirm({ title: `Delete ${name}?`, message, action: "Delete workspace", danger: true }))
      change.mutate(() => api.DELETE("/api/v1/workspaces/{id}", at(id)));
  }

  const makeDefault = ({ id }: OwnedWorkspace) =>
    change.mutate(() => api.PATCH("/api/v1/workspaces/{id}", { ...at(id), body: { is_default: true } }));

  const actions = (workspace: OwnedWorkspace) =>
    workspace.canEdit && (
      <RowMenu name={workspace.name}>
        <MenuItem icon={Pencil} onSelect={() => setOpen(workspace)}>
          Rename
        </MenuItem>
        {!workspace.is_default && (
          <MenuItem icon={Check} onSelect={() => makeDefault(workspace)}>
            {workspace.project_id ? "Make the project's default" : "Make my default"}
          </MenuItem>
        )}
        {workspace.canManage && !workspace.is_default && (
          <MenuItem icon={Trash2} danger onSelect={() => remove(workspace)}>
            Delete
          </MenuItem>
        )}
      </RowMenu>
    );

  return (
    <SettingsSection
      title="Your workspaces"
      description="The folders that the agent works in. New chats start in the default one. Open one for its network, secrets and approvals."
      action={
        <Button icon={Plus} onClick={() => setOpen("new")}>
          New workspace
        </Button>
      }
    >
      <Stack gap={12}>
        <FormError error={change.error} />
        <Loaded query={useWorkspaces()}>
          {(workspaces) => (
            <Table
              label="Workspaces"
              columns={[...COLUMNS, { header: "Actions", kind: "actions", cell: actions }]}
              items={workspaces}
              keyOf={({ id }) => id}
            />
          )}
        </Loaded>
      </Stack>
      {open === "new" ? (
        <NewWorkspaceDialog onClose={close} />
      ) : (
        open && <RenameWorkspaceDialog workspace={open} onClose={close} />
      )}
    </SettingsSection>
  );
}
