import type { ComponentProps } from "react";
import { fieldError } from "@/api";
import { Select, TextField } from "@/ui";
import { VERBATIM } from "@/ui/forms";
import { type Connection, connectionFor, OPENAI, PRESETS } from "./presets";

type FieldProps = Partial<ComponentProps<typeof TextField>>;

export function AddressField(props: FieldProps) {
  return (
    <TextField
      label="Address"
      type="url"
      required
      placeholder="http://host:8000/v1"
      {...VERBATIM}
      {...props}
    />
  );
}

export function KeyField(props: FieldProps) {
  // With "off", browsers fill in the person's own password.
  return <TextField label="API key" type="password" autoComplete="new-password" {...props} />;
}

export function TokensField(props: FieldProps & { label: string }) {
  return <TextField type="number" inputMode="numeric" min={1} step={1} {...props} />;
}

export function OllamaWindowField(props: FieldProps) {
  return (
    <TokensField
      label="Context window"
      required
      hint="In tokens, as Ollama is set up (OLLAMA_CONTEXT_LENGTH). It silently cuts a longer prompt."
      {...props}
    />
  );
}

export const numberOrNull = (typed: string) => (typed.trim() === "" ? null : Number(typed));

interface ConnectionFieldsProps {
  value: Connection;
  onChange(value: Connection): void;
  error: unknown;
}

export function ConnectionFields({ value, onChange, error }: ConnectionFieldsProps) {
  const { isSelfHosted, name } = value.preset;
  return (
    <>
      <Select
        label="Provider"
        value={name}
        // A key is never carried over to another provider.
        onChange={({ target }) => onChange(connectionFor(PRESETS[target.selectedIndex] ?? OPENAI))}
      >
        {PRESETS.map((preset) => (
          <option key={preset.name}>{preset.name}</option>
        ))}
      </Select>
      {isSelfHosted && (
        <AddressField
          hint="As Stoa's server reaches it, up to /v1."
          error={fieldError(error, "base_url")}
          value={value.base_url}
          onChange={({ target }) => onChange({ ...value, base_url: target.value })}
        />
      )}
      <KeyField
        required={!isSelfHosted}
        hint={
          isSelfHosted
            ? "Leave it empty if the server asks for none."
            : "It is stored encrypted, and never shown."
        }
        error={fieldError(error, "key")}
        value={value.key}
        onChange={({ target }) => onChange({ ...value, key: target.value })}
      />
    </>
  );
}
