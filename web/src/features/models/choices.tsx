import { useQuery } from "@tanstack/react-query";
import type { Schemas } from "@/api";
import { Picker, Select, SelectButton, SettingsRow } from "@/ui";
import { modelsQuery } from "./queries";

type Effort = Schemas["Effort"];

export const EFFORT_LABELS: Record<Effort, string> = {
  none: "None",
  minimal: "Minimal",
  low: "Low",
  medium: "Medium",
  high: "High",
  xhigh: "Extra high",
  max: "Maximum",
};

interface Choice<Value> {
  value: Value | null;
  onChange(value: Value | null): void;
}

/** `unset` says what choosing nothing means. */
export function EffortSelect(props: Choice<Effort> & { unset: string; hideLabel?: boolean }) {
  return (
    <Select
      label="Reasoning effort"
      hideLabel={props.hideLabel}
      value={props.value ?? ""}
      onChange={({ target }) => props.onChange((target.value as Effort) || null)}
    >
      <option value="">{props.unset}</option>
      {Object.entries(EFFORT_LABELS).map(([effort, label]) => (
        <option key={effort} value={effort}>
          {label}
        </option>
      ))}
    </Select>
  );
}

/** Without `unset`, a model must be chosen. */
function ModelSelect({ unset, value, onChange }: Choice<string> & { unset?: string }) {
  const models = useQuery(modelsQuery).data ?? [];
  const options = [
    ...(unset ? [{ value: "", label: unset }] : []),
    ...models.map(({ id, name, provider_name }) => ({ value: id, label: name, group: provider_name })),
  ];
  const chosen = options.find((option) => option.value === (value ?? ""))?.label ?? "None";
  return (
    <Picker
      label="Model"
      placement="bottom-end"
      options={options}
      value={value ?? ""}
      onChange={(id) => onChange(id || null)}
      trigger={<SelectButton aria-label={`Model: ${chosen}`}>{chosen}</SelectButton>}
    />
  );
}

interface Defaults {
  model_id: string | null;
  effort: Effort | null;
}

interface ModelRowsProps {
  value: Defaults;
  /** What choosing nothing means. Without one for the model, a model must be chosen. */
  unset: { model?: string; effort: string };
  onChange(change: Partial<Defaults>): void;
}

/** The settings rows for a default model and its effort. */
export function ModelRows({ value, unset, onChange }: ModelRowsProps) {
  return (
    <>
      <SettingsRow label="Model">
        <ModelSelect
          unset={unset.model}
          value={value.model_id}
          onChange={(model_id) => onChange({ model_id })}
        />
      </SettingsRow>
      <SettingsRow label="Reasoning effort">
        <EffortSelect
          hideLabel
          unset={unset.effort}
          value={value.effort}
          onChange={(effort) => onChange({ effort })}
        />
      </SettingsRow>
    </>
  );
}
