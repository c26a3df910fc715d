import { useQuery } from "@tanstack/react-query";
import { Search } from "lucide-react";
import { useState } from "react";
import { api, type Schemas, unwrap } from "@/api";
import styles from "@/features/settings/settings.module.css";
import { formatCount } from "@/lib/format";
import { matchesQuery } from "@/lib/matching";
import { Checkbox, SkeletonLines, Stack, TextField } from "@/ui";
import { FormDialog, useChange, useFields, VERBATIM } from "@/ui/forms";
import { numberOrNull, OllamaWindowField } from "./fields";
import { ListFailure } from "./ListFailure";
import { needsContextWindow } from "./presets";
import { modelsQuery } from "./queries";

const MAX_SHOWN = 100;
const SEARCH_FROM = 8;

export function AddModelsDialog({ provider, onClose }: { provider: Schemas["Provider"]; onClose(): void }) {
  const provider_id = provider.id;
  const discovery = useQuery({
    queryKey: ["discovery", provider_id],
    queryFn: () => unwrap(api.POST("/api/v1/providers/discover", { body: { provider_id } })),
    gcTime: 0,
  });
  const models = useQuery(modelsQuery).data ?? [];
  const isNew = (name: string) =>
    !models.some((model) => model.provider_id === provider_id && model.name === name);
  const offered = discovery.data?.items ?? [];
  const available = offered.map(({ name }) => name).filter(isNew);

  const [ticked, setTicked] = useState<string[]>([]);
  const { values, field } = useFields({ typed: "", window: "" });
  const add = useChange(
    ["models", "settings"],
    async () => {
      // After a failure half-way, the models that were added are no longer new.
      for (const name of new Set([...ticked.filter(isNew), values.typed.trim()].filter(Boolean))) {
        const known = offered.find((model) => model.name === name);
        const context_window = numberOrNull(values.window) ?? known?.context_window;
        await api.POST("/api/v1/models", { body: { ...known, provider_id, name, context_window } });
      }
    },
    onClose,
  );

  return (
    <FormDialog
      title={`Add models from ${provider.name}`}
      action={ticked.length > 1 && !values.typed ? `Add ${formatCount(ticked.length, "model")}` : "Add"}
      mutation={add}
      onClose={onClose}
    >
      {discovery.isPending && <SkeletonLines />}
      {discovery.isError && (
        <ListFailure
          error={discovery.error}
          keyAdvice="Close this, and edit the provider to enter another."
        />
      )}
      {discovery.isSuccess && available.length === 0 && (
        <p className={styles.muted}>It lists no model that the team lacks.</p>
      )}
      {available.length > 0 && <ModelTicks names={available} ticked={ticked} onChange={setTicked} />}
      <TextField
        label={available.length > 0 ? "Or a model that is not listed" : "Model"}
        hint="The provider's own name for it."
        required={ticked.length === 0}
        {...VERBATIM}
        {...field("typed")}
      />
      {needsContextWindow(provider) && <OllamaWindowField {...field("window")} />}
    </FormDialog>
  );
}

interface ModelTicksProps {
  names: string[];
  ticked: string[];
  onChange(ticked: string[]): void;
}

function ModelTicks({ names, ticked, onChange }: ModelTicksProps) {
  const [query, setQuery] = useState("");
  const matches = names.filter((name) => matchesQuery(name, query));
  return (
    <Stack gap={8}>
      {names.length >= SEARCH_FROM && (
        <TextField
          label="Search models"
          hideLabel
          icon={Search}
          placeholder={`Search ${formatCount(names.length, "model")}`}
          value={query}
          onChange={({ target }) => setQuery(target.value)}
          onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
        />
      )}
      <fieldset aria-label="Models on offer" className={styles.choices}>
        {matches.slice(0, MAX_SHOWN).map((name) => (
          <Checkbox
            key={name}
            label={name}
            checked={ticked.includes(name)}
            onChange={(isOn) => onChange(isOn ? [...ticked, name] : ticked.filter((other) => other !== name))}
          />
        ))}
        {matches.length === 0 && <p className={styles.muted}>Nothing matches.</p>}
        {matches.length > MAX_SHOWN && (
          <p className={styles.muted}>Search to see {matches.length - MAX_SHOWN} more.</p>
        )}
      </fieldset>
    </Stack>
  );
}
