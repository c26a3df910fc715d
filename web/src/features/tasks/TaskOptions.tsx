import { useQuery } from "@tanstack/react-query";
import type { Schemas } from "@/api";
import { useProfiles } from "@/features/chat/composer/agent";
import { EffortSelect } from "@/features/models/choices";
import { modelsQuery } from "@/features/models/queries";
import { useMe } from "@/features/users/useMe";
import { workspacesQuery } from "@/features/workspaces/queries";
import { Checkbox, TextField } from "@/ui";
import { IdSelect } from "@/ui/forms";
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

  return (
    <div className={styles.options}>
      {projectId && (
        <IdSelect
          label="Reviewer"
          unset="You"
          choices={reviewers.map(({ user_id, name }) => ({ id: user_id, name }))}
          value={value.reviewer_id}
          onChange={(reviewer_id) => onChange({ reviewer_id })}
        />
      )}
      <IdSelect
        label="Workspace"
        unset={workspaces.find(({ is_default }) => is_default)?.name ?? "Default"}
        choices={workspaces.filter(({ is_default }) => !is_default)}
        value={value.workspace_id}
        onChange={(workspace_id) => onChange({ workspace_id })}
      />
      <IdSelect
        label="Profile"
        unset="Default"
        choices={profiles}
        value={value.profile_id}
        onChange={(profile_id) => onChange({ profile_id })}
      />
      <IdSelect
        label="Model"
        unset="Default"
        choices={models}
        value={value.model_id}
        onChange={(model_id) => onChange({ model_id })}
      />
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
