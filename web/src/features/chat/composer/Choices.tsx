import { useQuery } from "@tanstack/react-query";
import { ChevronDown, SlidersHorizontal } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import type { Schemas } from "@/api";
import { EFFORT_LABELS, EffortSelect } from "@/features/models/choices";
import { modelsQuery } from "@/features/models/queries";
import { workspacesQuery } from "@/features/workspaces/queries";
import { formatTokens } from "@/lib/format";
import { useIsPhone } from "@/lib/media";
import { Button, IconButton, Picker, Popover, Select } from "@/ui";
import styles from "./Composer.module.css";

export interface Chosen {
  model_id: string | null;
  effort: Schemas["Effort"] | null;
  workspace_id: string | null;
}

/** The model that a chat with this choice talks to. */
export function useModel(id: string | null): Schemas["Model"] | undefined {
  const models = useQuery(modelsQuery).data;
  return models?.find((model) => model.id === id) ?? models?.find((model) => model.is_default);
}

type ChoiceButtonProps = ComponentProps<typeof Button> & {
  label: string;
  leading?: ReactNode;
  children: string;
};

export function ChoiceButton({ label, leading, children, ...button }: ChoiceButtonProps) {
  return (
    <Button variant="ghost" aria-label={`${label}: ${children}`} className={styles.choice} {...button}>
      {leading}
      <span className="truncate">{children}</span>
      <ChevronDown />
    </Button>
  );
}

interface ChoicesProps {
  value: Chosen;
  projectId: string | null;
  /** A run cannot change its workspace half-way. */
  isBusy?: boolean;
  onChange(change: Partial<Chosen>): void;
}

/** A chat's model, and behind one more button its effort and workspace. */
export function Choices(props: ChoicesProps) {
  const { value, onChange } = props;
  const models = useQuery(modelsQuery).data ?? [];
  const model = useModel(value.model_id);
  const label = "Effort and workspace";
  const showsEffort = !useIsPhone() && value.effort;
  return (
    <>
      {models.length > 0 && (
        <Picker
          label="Model"
          searchLabel="Search models"
          placement="bottom-start"
          value={model?.id}
          options={models.map(({ id, name, provider_name, context_window }) => ({
            value: id,
            label: name,
            group: provider_name,
            hint: context_window ? formatTokens(context_window) : undefined,
          }))}
          onChange={(model_id) => onChange({ model_id })}
          trigger={<ChoiceButton label="Model">{model?.name ?? "Choose"}</ChoiceButton>}
        />
      )}
      <Popover
        label={label}
        placement="bottom-start"
        trigger={
          showsEffort ? (
            <Button
              variant="ghost"
              icon={SlidersHorizontal}
              aria-label={`${label}: ${EFFORT_LABELS[showsEffort]}`}
            >
              {EFFORT_LABELS[showsEffort]}
            </Button>
          ) : (
            <IconButton icon={SlidersHorizontal} label={label} />
          )
        }
      >
        {() => <Options {...props} />}
      </Popover>
    </>
  );
}

function Options({ value, projectId, isBusy, onChange }: ChoicesProps) {
  const workspaces =
    useQuery(workspacesQuery).data?.filter(({ project_id }) => project_id === projectId) ?? [];
  return (
    <div className={styles.options}>
      <EffortSelect unset="Default" value={value.effort} onChange={(effort) => onChange({ effort })} />
      <Select
        label="Workspace"
        hint={
          isBusy ? "It can be changed once the agent has finished." : "The folder that the agent works in."
        }
        disabled={isBusy}
        value={value.workspace_id ?? workspaces.find(({ is_default }) => is_default)?.id ?? ""}
        onChange={({ target }) => onChange({ workspace_id: target.value })}
      >
        {workspaces.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </Select>
    </div>
  );
}
