import { useState } from "react";
import { api, fieldError, type Schemas } from "@/api";
import styles from "@/features/settings/settings.module.css";
import { TextField } from "@/ui";
import { FormDialog, useChange, useFields, VERBATIM } from "@/ui/forms";
import { EffortSelect } from "./choices";
import { numberOrNull, TokensField } from "./fields";

const FIELDS = ["name", "context_window", "max_output_tokens"];
const PRICES = [
  ["input", "Input"],
  ["output", "Output"],
  ["cache_read", "Cache read"],
  ["cache_write", "Cache write"],
] as const;

export function EditModelDialog({ model, onClose }: { model: Schemas["Model"]; onClose(): void }) {
  const [effort, setEffort] = useState(model.effort);
  const { values, field } = useFields({
    name: model.name,
    context_window: `${model.context_window ?? ""}`,
    max_output_tokens: `${model.max_output_tokens ?? ""}`,
    input: `${model.prices?.input ?? ""}`,
    output: `${model.prices?.output ?? ""}`,
    cache_read: `${model.prices?.cache_read ?? ""}`,
    cache_write: `${model.prices?.cache_write ?? ""}`,
  });
  const hasPrices = PRICES.some(([name]) => values[name] !== "");
  const prices = {
    input: Number(values.input),
    output: Number(values.output),
    cache_read: numberOrNull(values.cache_read),
    cache_write: numberOrNull(values.cache_write),
  };
  const body = {
    name: values.name,
    context_window: numberOrNull(values.context_window),
    max_output_tokens: numberOrNull(values.max_output_tokens),
    effort,
    prices: hasPrices ? prices : null,
  };
  const save = useChange(
    ["models"],
    () => api.PATCH("/api/v1/models/{id}", { params: { path: { id: model.id } }, body }),
    onClose,
  );

  return (
    <FormDialog title="Edit model" action="Save" mutation={save} fields={FIELDS} onClose={onClose}>
      <TextField
        label="Name"
        hint="The provider's own name for it."
        required
        error={fieldError(save.error, "name")}
        {...VERBATIM}
        {...field("name")}
      />
      <div className={styles.pair}>
        <TokensField
          label="Context window"
          placeholder="Tokens"
          error={fieldError(save.error, "context_window")}
          {...field("context_window")}
        />
        <TokensField
          label="Longest reply"
          placeholder="Tokens"
          error={fieldError(save.error, "max_output_tokens")}
          {...field("max_output_tokens")}
        />
      </div>
      <EffortSelect unset="The provider decides" value={effort} onChange={setEffort} />
      <fieldset>
        <legend className={styles.legend}>Prices, in US dollars for a million tokens</legend>
        <div className={styles.pair}>
          {PRICES.map(([name, label]) => (
            <TextField
              key={name}
              label={label}
              type="number"
              inputMode="decimal"
              min={0}
              step="any"
              placeholder={name.startsWith("cache") ? "As input" : undefined}
              required={hasPrices && !name.startsWith("cache")}
              {...field(name)}
            />
          ))}
        </div>
      </fieldset>
    </FormDialog>
  );
}
