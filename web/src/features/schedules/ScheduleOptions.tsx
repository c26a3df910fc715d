import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useProfiles } from "@/features/chat/composer/agent";
import { EffortSelect } from "@/features/models/choices";
import { modelsQuery } from "@/features/models/queries";
import { CHANNELS } from "@/features/notifications/wording";
import { skillsQuery } from "@/features/skills/queries";
import { workspacesQuery } from "@/features/workspaces/queries";
import { Button, Checkbox, Chip, Picker, Row, Select, TextField } from "@/ui";
import { IdSelect } from "@/ui/forms";
import styles from "./Form.module.css";
import { DEFAULT_KEEP_DAYS, type Values } from "./values";
import { keepLabel } from "./wording";

const KEEP_DAYS = [7, DEFAULT_KEEP_DAYS, 90, 365];

interface OptionsProps {
  value: Values;
  onChange(change: Partial<Values>): void;
}

/** A schedule that `isSaved` has a workspace and a profile of its own, which can be changed but not unset. */
export function ScheduleOptions({ value, isSaved, onChange }: OptionsProps & { isSaved: boolean }) {
  const workspaces = useQuery(workspacesQuery).data?.filter((it) => it.project_id === value.project_id) ?? [];
  const profiles = useProfiles(value.project_id) ?? [];
  const models = useQuery(modelsQuery).data ?? [];
  const keepDays = [...new Set([...KEEP_DAYS, value.keep_days ?? DEFAULT_KEEP_DAYS])].sort((a, b) => a - b);
  const unsetFor = (id: string | null) => (!isSaved ? "Default" : id ? undefined : "Choose one");
  return (
    <div className={styles.options}>
      <IdSelect
        label="Workspace"
        unset={unsetFor(value.workspace_id)}
        choices={workspaces}
        value={value.workspace_id}
        onChange={(workspace_id) => onChange({ workspace_id })}
      />
      <IdSelect
        label="Profile"
        unset={unsetFor(value.profile_id)}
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
      <EffortSelect unset="Default" value={value.effort} onChange={(effort) => onChange({ effort })} />
      <TextField
        label="Most runs"
        type="number"
        min={1}
        placeholder="No limit"
        hint="After so many, it has finished."
        value={value.repeat ?? ""}
        onChange={({ target }) => onChange({ repeat: target.value ? Number(target.value) : null })}
      />
      <Select
        label="Keep history"
        hint="A run that someone has continued stays."
        value={value.keep_days ?? ""}
        onChange={({ target }) => onChange({ keep_days: Number(target.value) || null })}
      >
        {[...keepDays, null].map((days) => (
          <option key={days} value={days ?? ""}>
            {keepLabel(days)}
          </option>
        ))}
      </Select>
      <Skills value={value} onChange={onChange} />
      <Deliver value={value} onChange={onChange} />
    </div>
  );
}

function Skills({ value: { skills, project_id }, onChange }: OptionsProps) {
  const usable = useQuery(skillsQuery).data?.filter(
    ({ scope }) => scope.kind === "team" || (project_id ? scope.id === project_id : scope.kind === "user"),
  );
  // A skill of one's own replaces the team's of the same name.
  const others = [...new Set(usable?.map(({ name }) => name))].filter((name) => !skills.includes(name));
  if (skills.length + others.length === 0) return null;
  return (
    <fieldset className={styles.across}>
      <legend>Skills</legend>
      <Row>
        {skills.map((name) => (
          <Chip
            key={name}
            remove={{
              label: `Remove ${name}`,
              run: () => onChange({ skills: skills.filter((it) => it !== name) }),
            }}
          >
            {name}
          </Chip>
        ))}
        {others.length > 0 && (
          <Picker
            label="Skills"
            searchLabel="Search skills"
            options={others.sort().map((name) => ({ value: name, label: name }))}
            value={null}
            onChange={(name) => onChange({ skills: [...skills, name] })}
            trigger={
              <Button size="small" icon={Plus}>
                Add a skill
              </Button>
            }
          />
        )}
      </Row>
    </fieldset>
  );
}

function Deliver({ value: { deliver }, onChange }: OptionsProps) {
  const mode = deliver === null ? "settings" : deliver.length > 0 ? "chosen" : "nowhere";
  const lists: Record<string, Values["deliver"]> = { settings: null, chosen: ["app"], nowhere: [] };
  return (
    <div className={styles.across}>
      <Select
        label="Send results"
        hint="A failure always follows the owner's notification settings."
        value={mode}
        onChange={({ target }) => onChange({ deliver: lists[target.value] })}
      >
        <option value="settings">As the owner's settings say</option>
        <option value="chosen">To chosen channels</option>
        <option value="nowhere">Nowhere</option>
      </Select>
      {deliver && mode === "chosen" && (
        <Row gap={4} role="group" aria-label="Channels" className={styles.channels}>
          {CHANNELS.map(({ channel, label }) => (
            <Checkbox
              key={channel}
              label={label}
              checked={deliver.includes(channel)}
              onChange={(isOn) =>
                onChange({ deliver: isOn ? [...deliver, channel] : deliver.filter((it) => it !== channel) })
              }
            />
          ))}
        </Row>
      )}
    </div>
  );
}
