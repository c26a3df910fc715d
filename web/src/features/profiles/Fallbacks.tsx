import { useQuery } from "@tanstack/react-query";
import { ArrowDown, ArrowUp, Plus, X } from "lucide-react";
import { modelsQuery } from "@/features/models/queries";
import shared from "@/features/scopes/scopes.module.css";
import { Button, IconButton, Picker, SettingsSection } from "@/ui";
import styles from "./profiles.module.css";
import { useModelName } from "./values";

const MAX_FALLBACKS = 5;

interface FallbacksProps {
  value: string[];
  /** The profile's own model, which is no fallback for itself. */
  modelId: string | null;
  onChange(ids: string[]): void;
}

export function Fallbacks({ value, modelId, onChange }: FallbacksProps) {
  const nameOf = useModelName();
  const options = (useQuery(modelsQuery).data ?? [])
    .filter(({ id }) => id !== modelId && !value.includes(id))
    .map(({ id, name, provider_name }) => ({ value: id, label: name, group: provider_name }));
  const without = (id: string) => value.filter((other) => other !== id);

  // At either end the button stays focusable, so that the keyboard keeps its place.
  const mover = (id: string, to: number) => {
    const isAtEnd = to < 0 || to >= value.length;
    return { "aria-disabled": isAtEnd, onClick: () => isAtEnd || onChange(without(id).toSpliced(to, 0, id)) };
  };

  return (
    <SettingsSection
      title="Fallback models"
      description={`Up to ${MAX_FALLBACKS}, tried in this order when the model keeps failing.`}
      action={
        <Picker
          label="Add a fallback"
          placement="bottom-end"
          options={options}
          value={null}
          onChange={(id) => onChange([...value, id])}
          trigger={
            <Button icon={Plus} disabled={options.length === 0 || value.length >= MAX_FALLBACKS}>
              Add a fallback
            </Button>
          }
        />
      }
    >
      <ol aria-label="Fallback models" className={shared.list}>
        {value.length === 0 && <li className={styles.muted}>None: if the model fails, so does the run.</li>}
        {value.map((id, at) => (
          <li key={id} className={styles.fallback}>
            <span className={styles.muted}>{at + 1}</span>
            <span>{nameOf(id)}</span>
            <IconButton icon={ArrowUp} label={`Try ${nameOf(id)} earlier`} {...mover(id, at - 1)} />
            <IconButton icon={ArrowDown} label={`Try ${nameOf(id)} later`} {...mover(id, at + 1)} />
            <IconButton icon={X} label={`Remove ${nameOf(id)}`} onClick={() => onChange(without(id))} />
          </li>
        ))}
      </ol>
    </SettingsSection>
  );
}
