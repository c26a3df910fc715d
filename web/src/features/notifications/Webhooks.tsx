import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState } from "react";
import { api, fieldError, type Schemas, unwrap } from "@/api";
import settings from "@/features/settings/settings.module.css";
import { Button, CopyButton, confirm, Dialog, Select, SettingsSection, Stack, TextField, toast } from "@/ui";
import { FormDialog, FormError, Loaded, useChange, useFields, VERBATIM } from "@/ui/forms";
import { webhooksQuery } from "./queries";
import { Targets } from "./Targets";

type Webhook = Schemas["Webhook"];

const FORMATS: Record<Webhook["format"], string> = {
  slack: "Slack",
  discord: "Discord",
  ntfy: "ntfy",
  json: "Signed JSON",
};

export function Webhooks() {
  const [isAdding, setIsAdding] = useState(false);
  const remove = useChange(["webhooks"], (id: string) =>
    api.DELETE("/api/v1/me/webhooks/{id}", { params: { path: { id } } }),
  );
  async function askToRemove({ id, name }: Webhook) {
    const message = "Nothing more is sent to it, and its address and secret are forgotten.";
    if (await confirm({ title: `Remove ${name}?`, message, action: "Remove webhook", danger: true }))
      remove.mutate(id);
  }
  return (
    <SettingsSection
      title="Webhooks"
      description="For Slack, Discord, ntfy or a service of your own."
      action={
        <Button icon={Plus} onClick={() => setIsAdding(true)}>
          Add webhook
        </Button>
      }
    >
      <Stack gap={12}>
        <FormError error={remove.error} />
        <Loaded query={useQuery(webhooksQuery)}>
          {(items) => (
            <Targets
              label="Webhooks"
              channel="webhook"
              items={items}
              detailOf={({ name, format, host }) =>
                name === host ? FORMATS[format] : `${FORMATS[format]} · ${host}`
              }
              onRemove={askToRemove}
            />
          )}
        </Loaded>
      </Stack>
      {isAdding && <AddDialog onClose={() => setIsAdding(false)} />}
    </SettingsSection>
  );
}

function AddDialog({ onClose }: { onClose(): void }) {
  const { values, field } = useFields({ url: "", name: "", format: "" as Webhook["format"] | "" });
  const body = {
    url: values.url.trim(),
    name: values.name.trim() || undefined,
    format: values.format || undefined,
  };
  const add = useChange(
    ["webhooks"],
    () => unwrap(api.POST("/api/v1/me/webhooks", { body })),
    ({ format }) => {
      // Those services check no signature, so the secret would only puzzle.
      if (format === "json") return;
      onClose();
      toast(`${FORMATS[format]} webhook added`);
    },
  );
  if (add.data?.format === "json") return <SecretDialog secret={add.data.secret} onClose={onClose} />;
  return (
    <FormDialog
      title="Add a webhook"
      action="Add webhook"
      mutation={add}
      fields={["url", "name"]}
      onClose={onClose}
    >
      <TextField
        label="Address"
        type="url"
        required
        hint="Only its host is shown afterwards. One on a private network needs STOA_ALLOW_PRIVATE on the worker."
        error={fieldError(add.error, "url")}
        {...VERBATIM}
        {...field("url")}
      />
      <TextField
        label="Name"
        hint="Optional."
        autoComplete="off"
        error={fieldError(add.error, "name")}
        {...field("name")}
      />
      <Select label="Format" {...field("format")}>
        <option value="">Tell from the address</option>
        {Object.entries(FORMATS).map(([format, label]) => (
          <option key={format} value={format}>
            {label}
          </option>
        ))}
      </Select>
    </FormDialog>
  );
}

function SecretDialog({ secret, onClose }: { secret: string; onClose(): void }) {
  return (
    <Dialog
      title="Copy the signing secret"
      description="It is shown only this once. With it, your service can check that a request came from Stoa."
      onClose={onClose}
      actions={
        <>
          <Button onClick={onClose}>Done</Button>
          <CopyButton text={secret} label="Copy secret" showLabel variant="primary" />
        </>
      }
    >
      <code className={settings.secret}>{secret}</code>
    </Dialog>
  );
}
