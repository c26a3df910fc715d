import { useQuery } from "@tanstack/react-query";
import type { Schemas } from "@/api";
import { useProfiles } from "@/features/chat/composer/agent";
import { EffortSelect } from "@/features/models/choices";
import { modelsQuery } from "@/features/models/queries";
import { useMe } from "@/features/users/useMe";
import { workspacesQuery } from "@/features/workspaces/queries";
import { Checkbox, Select, TextField } from "@/ui";
import { useEditors } from "./people";
import styles from "./tasks.module.css";

export type Options = Omit<Schemas["NewTask"], "text" | "status" | "project_id">;

const GOAL_TURNS = 20;

interface TaskOptionsProps {
  projectId: string | null;
  value: Options;
  onChange(change: Options): void;
}

export function TaskOptions({ projectId, value, onChange }: TaskOptionsProps) {
  const me = useMe();
  const workspaces = useQuery(workspacesQuery).data?.filter((it) => it.project_id === projectId) ?? [];
  const profiles = useProfiles(projectId) ?? [];
  const models = useQuery(modelsQuery).data ?? [];
  const reviewers = useEditors(projectId).filter(({ user_id }) => user_id !== me.id);
  const isGoal = typeof value.goal_turns === "number";

  const choice = (
    label: string,
    field: "reviewer_id" | "workspace_id" | "profile_id" | "model_id",
    unset: string,
    choices: { id: string; name: string }[],
  ) => (
    <Select
      label={label}
      value={value[field] ?? ""}
      onChange={({ target }) => onChange({ [field]: target.value || null })}
    >
      <option value="">{unset}</option>
      {choices.map(({ id, name }) => (
        <option key={id} value={id}>
          {name}
        </option>
      ))}
    </Select>
  );
  return (
    <div className={styles.options}>
      {projectId &&
        choice(
          "Reviewer",
          "reviewer_id",
          "You",
          reviewers.map(({ user_id, name }) => ({ id: user_id, name })),
        )}
      {choice(
        "Workspace",
        "workspace_id",
        workspaces.find(({ is_default }) => is_default)?.name ?? "Default",
        workspaces.filter(({ is_default }) => !is_default),
      )}
      {choice("Profile", "profile_id", "Default", profiles)}
      {choice("Model", "model_id", "Default", models)}
      <EffortSelect
        unset="Default"
        value={value.effort ?? null}
        onChange={(effort) => onChange({ effort })}
      />
      <div className={styles.across}>
        <Checkbox
          label="Work in its own copy"
          checked={Boolean(value.own_copy)}
          onChange={(own_copy) => onChange({ own_copy })}
        />
        <p className={styles.hint}>It waits for no other task, and Accept merges it back.</p>
      </div>
      <div className={styles.across}>
        <Checkbox
          label="Pursue it as a goal"
          checked={isGoal}
          onChange={(isOn) => onChange({ goal_turns: isOn ? GOAL_TURNS : null })}
        />
        <p className={styles.hint}>It goes on, turn after turn, until a judging model finds it done.</p>
      </div>
      {isGoal && (
        <TextField
          label="Most turns"
          type="number"
          min={1}
          max={500}
          required
          value={value.goal_turns || ""}
          onChange={({ target }) => onChange({ goal_turns: Number(target.value) })}
        />
      )}
    </div>
  );
}
