import { useQuery } from "@tanstack/react-query";
import { Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, fieldError, type Schemas } from "@/api";
import styles from "@/features/settings/settings.module.css";
import {
  Button,
  type Column,
  confirm,
  EmptyState,
  MenuItem,
  SettingsSection,
  Stack,
  Table,
  TextArea,
  TextField,
  Time,
} from "@/ui";
import { FormDialog, FormError, Loaded, RowMenu, useChange, useFields, VERBATIM } from "@/ui/forms";
import { secretsQuery } from "./queries";

type Secret = Schemas["Secret"];

const PATH = "/api/v1/workspaces/{id}/secrets/{name}";
const WHO_CAN_USE = "Anyone who can send messages in this workspace can make use of them.";

const COLUMNS: Column<Secret>[] = [
  { header: "Name", cell: ({ name }) => <code className={styles.breakable}>{name}</code> },
  { header: "Last set", cell: ({ updated_at }) => <Time value={updated_at} /> },
];

export function SecretsSection({ id, canChange }: { id: string; canChange: boolean }) {
  const secrets = useQuery(secretsQuery(id));
  const [open, setOpen] = useState<Secret | "new">();
  const removal = useChange(["workspaces"], (name: string) =>
    api.DELETE(PATH, { params: { path: { id, name } } }),
  );

  async function remove({ name }: Secret) {
    const message = "Later commands no longer get it. Its value cannot be brought back.";
    if (await confirm({ title: `Remove ${name}?`, message, action: "Remove secret", danger: true }))
      removal.mutate(name);
  }

  const actions = (secret: Secret) => (
    <RowMenu name={secret.name}>
      <MenuItem icon={Pencil} onSelect={() => setOpen(secret)}>
        Replace
      </MenuItem>
      <MenuItem icon={Trash2} danger onSelect={() => remove(secret)}>
        Remove
      </MenuItem>
    </RowMenu>
  );

  return (
    <SettingsSection
      title="Secrets"
      description={`Commands get them as variables, and they are masked in output. ${WHO_CAN_USE}`}
      action={
        canChange && (
          <Button icon={Plus} onClick={() => setOpen("new")}>
            Add secret
          </Button>
        )
      }
    >
      <Stack gap={12}>
        <FormError error={removal.error} />
        <Loaded query={secrets}>
          {(items) => (
            <Table
              label="Secrets"
              columns={
                canChange ? [...COLUMNS, { header: "Actions", kind: "actions", cell: actions }] : COLUMNS
              }
              items={items}
              keyOf={({ name }) => name}
              empty={<EmptyState title="No secrets">A git token, say, would let the agent push.</EmptyState>}
            />
          )}
        </Loaded>
      </Stack>
      {open && (
        <SecretDialog
          id={id}
          replaced={open === "new" ? undefined : open.name}
          taken={secrets.data?.map(({ name }) => name) ?? []}
          onClose={() => setOpen(undefined)}
        />
      )}
    </SettingsSection>
  );
}

interface SecretDialogProps {
  id: string;
  replaced?: string;
  taken: string[];
  onClose(): void;
}

function SecretDialog({ id, replaced, taken, onClose }: SecretDialogProps) {
  const { values, field } = useFields({ name: replaced ?? "", value: "" });
  const name = values.name.trim();
  const save = useChange(
    ["workspaces"],
    () => api.PUT(PATH, { params: { path: { id, name } }, body: { value: values.value } }),
    onClose,
  );
  const isTaken = taken.includes(name) && !save.isPending;
  return (
    <FormDialog
      title={replaced ? `Replace ${replaced}` : "Add a secret"}
      action="Save secret"
      mutation={save}
      fields={replaced ? ["value"] : ["name", "value"]}
      onClose={onClose}
    >
      {!replaced && (
        <TextField
          label="Name"
          placeholder="GITHUB_TOKEN"
          hint={
            isTaken ? "This replaces the secret of the same name." : "The variable that commands find it in."
          }
          required
          // The name is part of the request's path, where blanks and dots alone would lead elsewhere.
          pattern=".*\w.*"
          error={fieldError(save.error, "name")}
          {...VERBATIM}
          {...field("name")}
        />
      )}
      {/* Not a password field, which would drop the line breaks of a private key. */}
      <TextArea
        label="Value"
        hint="It is stored encrypted, and not shown again."
        required
        error={fieldError(save.error, "value")}
        {...VERBATIM}
        {...field("value")}
      />
    </FormDialog>
  );
}
