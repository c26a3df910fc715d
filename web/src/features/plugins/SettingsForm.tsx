import { useState } from "react";
import type { Schemas } from "@/api";
import { showPlan } from "@/features/plans/PlanDialog";
import { Button, Card, Checkbox, Row, Select, SettingsSection, Stack, TextArea, TextField } from "@/ui";
import { Form, VERBATIM } from "@/ui/forms";
import { configure } from "./changes";
import styles from "./plugins.module.css";
import type { Plugin } from "./queries";

type Setting = Schemas["PluginSetting"];
/** Null takes a setting back to its default, and undefined leaves it alone. */
type Edit = string | null | undefined;

const textOf = (value: unknown) => String(value ?? "");

export function SettingsForm({ plugin: { name, settings } }: { plugin: Plugin }) {
  // A setting may be called `constructor`.
  const [edits, setEdits] = useState(new Map<string, Edit>());
  // Only what was touched is sent, so that another admin's changes to the rest stay.
  const changed = settings.flatMap((setting) => {
    const edit = edits.get(setting.name);
    return edit === undefined ? [] : [[setting.name, edit] as const];
  });
  const review = () =>
    showPlan({ ...configure(name, Object.fromEntries(changed)), onApplied: () => setEdits(new Map()) });
  return (
    <SettingsSection title="Settings">
      <Card className={styles.about}>
        <Form onSubmit={review}>
          {settings.map((setting) => {
            const Control = setting.secret ? SecretField : PlainField;
            return (
              <Control
                key={setting.name}
                setting={setting}
                edit={edits.get(setting.name)}
                onEdit={(edit) => setEdits(new Map(edits).set(setting.name, edit))}
              />
            );
          })}
          <Row>
            <Button type="submit" variant="primary" disabled={changed.length === 0}>
              Review changes
            </Button>
          </Row>
        </Form>
      </Card>
    </SettingsSection>
  );
}

interface FieldProps {
  setting: Setting;
  edit: Edit;
  onEdit(edit: Edit): void;
}

function hintOf({ description, required }: Setting, more = ""): string {
  const sentence = description.trim().replace(/[\p{L}\p{N})]$/u, "$&.");
  return [required && "Required.", sentence, more].filter(Boolean).join(" ");
}

function PlainField({ setting, edit, onEdit }: FieldProps) {
  const [stored, usual] = [textOf(setting.value), textOf(setting.default)];
  const control = {
    label: setting.name,
    hint: hintOf(setting),
    value: edit === undefined ? stored : (edit ?? ""),
    onChange: ({ target }: { target: { value: string } }) =>
      onEdit(target.value === stored ? undefined : target.value || null),
  };
  const choices =
    setting.type === "boolean" && setting.choices.length === 0 ? [true, false] : setting.choices;
  if (choices.length > 0) {
    return (
      <Select {...control}>
        <option value="">{usual ? `Default: ${usual}` : "Not set"}</option>
        {[...new Set(choices.map(textOf))].filter(Boolean).map((choice) => (
          <option key={choice} value={choice}>
            {choice}
          </option>
        ))}
      </Select>
    );
  }
  // A one-line field would drop the line breaks.
  const Control = (stored + usual).includes("\n") ? TextArea : TextField;
  return <Control placeholder={usual && `Default: ${usual}`} {...VERBATIM} {...control} />;
}

function SecretField({ setting, edit, onEdit }: FieldProps) {
  const state = setting.is_set
    ? "It has a value, which is never shown. Type to replace it."
    : "It is a secret.";
  return (
    <Stack gap={4}>
      <TextField
        type="password"
        label={setting.name}
        hint={hintOf(setting, state)}
        disabled={edit === null}
        {...VERBATIM}
        autoComplete="new-password"
        value={edit ?? ""}
        onChange={({ target }) => onEdit(target.value || undefined)}
      />
      {setting.is_set && (
        <Checkbox
          label={`Remove the value of ${setting.name}`}
          checked={edit === null}
          onChange={(isOn) => onEdit(isOn ? null : undefined)}
        />
      )}
    </Stack>
  );
}
