import { useState } from "react";
import { api, fieldError, type Schemas, unwrap } from "@/api";
import styles from "@/features/settings/settings.module.css";
import { Checkbox, Select, Stack, TextField } from "@/ui";
import { FormDialog, useChange, useFields } from "@/ui/forms";
import { AddressField, ConnectionFields, KeyField } from "./fields";
import { connectionFor, OPENAI, providerOf } from "./presets";

type Provider = Schemas["Provider"];

const FIELDS = ["name", "base_url", "key"];

export function AddProviderDialog({ onAdded, onClose }: { onAdded(added: Provider): void; onClose(): void }) {
  const [connection, setConnection] = useState(connectionFor(OPENAI));
  const [name, setName] = useState("");
  const provider = providerOf(connection);
  const add = useChange(
    ["providers"],
    () =>
      unwrap(api.POST("/api/v1/providers", { body: { ...provider, name: name.trim() || provider.name } })),
    onAdded,
  );
  return (
    <FormDialog title="Add a provider" action="Continue" mutation={add} fields={FIELDS} onClose={onClose}>
      <ConnectionFields value={connection} onChange={setConnection} error={add.error} />
      <TextField
        label="Name"
        placeholder={provider.name}
        hint="Models are listed under it."
        error={fieldError(add.error, "name")}
        value={name}
        onChange={({ target }) => setName(target.value)}
      />
    </FormDialog>
  );
}

export function EditProviderDialog({ provider, onClose }: { provider: Provider; onClose(): void }) {
  const { values, field } = useFields({
    name: provider.name,
    base_url: provider.base_url,
    key: "",
    protocol: provider.protocol,
    reasoning_echo: provider.dialect.reasoning_echo ?? "auto",
    output_limit_field: provider.dialect.output_limit_field ?? "max_completion_tokens",
  });
  const [removesKey, setRemovesKey] = useState(false);
  const { name, base_url, protocol, key, ...dialect } = values;
  const body = { name, base_url, protocol, dialect, key: removesKey ? null : key.trim() || undefined };
  const save = useChange(
    ["providers", "models"],
    () => api.PATCH("/api/v1/providers/{id}", { params: { path: { id: provider.id } }, body }),
    onClose,
  );
  return (
    <FormDialog title="Edit provider" action="Save" mutation={save} fields={FIELDS} onClose={onClose}>
      <TextField label="Name" required error={fieldError(save.error, "name")} {...field("name")} />
      <AddressField error={fieldError(save.error, "base_url")} {...field("base_url")} />
      <Stack gap={4}>
        <KeyField
          disabled={removesKey}
          hint={provider.has_key ? "Leave it empty to keep the stored key." : "None is stored."}
          error={fieldError(save.error, "key")}
          {...field("key")}
        />
        {provider.has_key && (
          <Checkbox label="Remove the stored key" checked={removesKey} onChange={setRemovesKey} />
        )}
      </Stack>
      <details className={styles.more}>
        <summary>Protocol and dialect</summary>
        <Stack>
          <Select label="Protocol" {...field("protocol")}>
            <option value="openai">OpenAI Chat Completions</option>
            <option value="responses">OpenAI Responses</option>
            <option value="anthropic">Anthropic Messages</option>
          </Select>
          {protocol === "openai" && (
            <>
              <Select label="Send earlier reasoning back" {...field("reasoning_echo")}>
                <option value="auto">In the field that it came in</option>
                <option value="reasoning">In reasoning</option>
                <option value="reasoning_content">In reasoning_content</option>
                <option value="off">Never</option>
              </Select>
              <Select label="Field for the output limit" {...field("output_limit_field")}>
                <option>max_completion_tokens</option>
                <option>max_tokens</option>
              </Select>
            </>
          )}
        </Stack>
      </details>
    </FormDialog>
  );
}
