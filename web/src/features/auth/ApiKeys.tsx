import { useQuery } from "@tanstack/react-query";
import { KeyRound, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { allPages, api, fieldError, type Schemas, unwrap } from "@/api";
import styles from "@/features/settings/settings.module.css";
import { appUrl } from "@/lib/urls";
import {
  Button,
  type Column,
  CopyButton,
  confirm,
  Dialog,
  EmptyState,
  IconButton,
  SettingsSection,
  Stack,
  Table,
  TextField,
  Time,
} from "@/ui";
import { FormDialog, FormError, Loaded, useChange, useFields } from "@/ui/forms";

type ApiKey = Schemas["ApiKey"];

export function ApiKeys() {
  const keys = useQuery({
    queryKey: ["api-keys"],
    queryFn: () => allPages((query) => api.GET("/api/v1/api-keys", { params: { query } })),
    // No event tells of a key's use.
    staleTime: 0,
  });
  const [isCreating, setIsCreating] = useState(false);
  const revoke = useChange(["api-keys"], (id: string) =>
    api.DELETE("/api/v1/api-keys/{id}", { params: { path: { id } } }),
  );

  async function askToRevoke({ id, name }: ApiKey) {
    const message = "Whatever uses it stops working at once.";
    if (await confirm({ title: `Revoke ${name}?`, message, action: "Revoke key", danger: true }))
      revoke.mutate(id);
  }

  const columns: Column<ApiKey>[] = [
    { header: "Name", cell: ({ name }) => name },
    { header: "Key", cell: ({ hint }) => <code>…{hint}</code> },
    { header: "Created", cell: ({ created_at }) => <Time value={created_at} format="date" /> },
    {
      header: "Last used",
      cell: ({ last_used_at }) => (last_used_at ? <Time value={last_used_at} format="ago" /> : "Never"),
    },
    {
      header: "Actions",
      kind: "actions",
      cell: (key) => (
        <IconButton icon={Trash2} label={`Revoke ${key.name}`} onClick={() => askToRevoke(key)} />
      ),
    },
  ];

  return (
    <SettingsSection
      title="Your keys"
      description={
        <>
          For scripts and OpenAI clients. See the{" "}
          <a href={appUrl("api/docs")} target="_blank" rel="noopener">
            API reference
          </a>
          .
        </>
      }
      action={
        <Button icon={Plus} onClick={() => setIsCreating(true)}>
          New key
        </Button>
      }
    >
      <Stack gap={12}>
        <FormError error={revoke.error} />
        <Loaded query={keys}>
          {(items) => (
            <Table
              label="API keys"
              columns={columns}
              items={items}
              keyOf={({ id }) => id}
              empty={
                <EmptyState icon={KeyRound} title="No keys yet">
                  A key can do all that you can.
                </EmptyState>
              }
            />
          )}
        </Loaded>
      </Stack>
      {isCreating && <NewKeyDialog onClose={() => setIsCreating(false)} />}
    </SettingsSection>
  );
}

function NewKeyDialog({ onClose }: { onClose(): void }) {
  const { values, field } = useFields({ name: "" });
  const create = useChange(["api-keys"], () => unwrap(api.POST("/api/v1/api-keys", { body: values })));
  if (create.data) {
    return (
      <Dialog
        title="Copy your key"
        description="It is shown only this once. Keep it as you would a password."
        onClose={onClose}
        actions={
          <>
            <Button onClick={onClose}>Done</Button>
            <CopyButton text={create.data.key} label="Copy key" showLabel variant="primary" />
          </>
        }
      >
        <code className={styles.secret}>{create.data.key}</code>
      </Dialog>
    );
  }
  return (
    <FormDialog title="New API key" action="Create key" mutation={create} fields={["name"]} onClose={onClose}>
      <TextField
        label="Name"
        hint="What will use it, such as “Nightly report”."
        autoComplete="off"
        required
        error={fieldError(create.error, "name")}
        {...field("name")}
      />
    </FormDialog>
  );
}
