import { useQuery } from "@tanstack/react-query";
import { Target } from "lucide-react";
import { EFFORT_LABELS, EffortSelect } from "@/features/models/choices";
import { workspacesQuery } from "@/features/workspaces/queries";
import { useIsPhone } from "@/lib/media";
import { Button, Select } from "@/ui";
import { useAgent, useProfiles } from "../composer/agent";
import type { ChoicesProps } from "../composer/Choices";
import styles from "./Options.module.css";
import { Toolsets } from "./Toolsets";

/** A chat's rarer choices. On a phone its profile and goal are here too, for want of room. */
export default function Options(props: ChoicesProps & { onGoal(): void }) {
  const { value, sessionId, projectId, isBusy, onChange, onGoal } = props;
  const workspaces =
    useQuery(workspacesQuery).data?.filter(({ project_id }) => project_id === projectId) ?? [];
  const profiles = useProfiles(projectId) ?? [];
  const { profile } = useAgent(value);
  const isCopy =
    workspaces.length > 0 && value.workspace_id && !workspaces.some(({ id }) => id === value.workspace_id);
  const isPhone = useIsPhone();
  return (
    <div className={styles.options}>
      {isPhone && (
        <Button icon={Target} onClick={onGoal}>
          Set a goal
        </Button>
      )}
      {isPhone && profiles.length > 1 && (
        <Select
          label="Profile"
          value={profile?.id}
          onChange={({ target }) => onChange({ profile_id: target.value })}
        >
          {profiles.map(({ id, name, scope, is_default }) => (
            <option key={id} value={id}>
              {scope.kind === "team" && !is_default ? `${name} (team)` : name}
            </option>
          ))}
        </Select>
      )}
      <EffortSelect
        unset={profile?.effort ? `The profile’s (${EFFORT_LABELS[profile.effort]})` : "Default"}
        value={value.effort}
        onChange={(effort) => onChange({ effort })}
      />
      <Select
        label="Workspace"
        hint={
          isBusy ? "It can be changed once the agent has finished." : "The folder that the agent works in."
        }
        disabled={isBusy || Boolean(isCopy)}
        value={value.workspace_id ?? workspaces.find(({ is_default }) => is_default)?.id ?? ""}
        onChange={({ target }) => onChange({ workspace_id: target.value })}
      >
        {isCopy && <option value={value.workspace_id ?? ""}>This task’s own copy</option>}
        {workspaces.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </Select>
      <Toolsets value={value} sessionId={sessionId} onChange={onChange} />
    </div>
  );
}
