import { useQuery } from "@tanstack/react-query";
import { Monitor, Moon, Sun } from "lucide-react";
import { api, type Schemas } from "@/api";
import { ModelRows } from "@/features/models/choices";
import { DefaultProfileRow } from "@/features/profiles/DefaultProfileRow";
import { workspacesQuery } from "@/features/workspaces/queries";
import { MOD_LABEL } from "@/lib/keyboard";
import { deviceZone } from "@/lib/time";
import { Picker, Segmented, Select, SelectButton, SettingsRow, SettingsSection, Stack } from "@/ui";
import { FormError, Loaded, useChange } from "@/ui/forms";
import { mySettingsQuery } from "./queries";

type Settings = Schemas["PersonalSettings"];

const THEMES = [
  { value: "system", label: "System", icon: Monitor },
  { value: "light", label: "Light", icon: Sun },
  { value: "dark", label: "Dark", icon: Moon },
] as const;

/** Shows a change at once, and takes it back if the server refuses it. */
function useSavedAtOnce(saved: Settings) {
  const save = useChange(["settings"], (body: Partial<Settings>) =>
    api.PATCH("/api/v1/me/settings", { body }),
  );
  return { settings: save.isPending ? { ...saved, ...save.variables } : saved, save };
}

export function Preferences() {
  return (
    <Loaded query={useQuery(mySettingsQuery)}>
      {(saved) => (
        <>
          <Interface saved={saved} />
          <NewChats saved={saved} />
        </>
      )}
    </Loaded>
  );
}

function Interface({ saved }: { saved: Settings }) {
  const { settings, save } = useSavedAtOnce(saved);
  return (
    <SettingsSection title="Interface" description="These follow you to every device.">
      <Stack gap={12}>
        <div>
          <SettingsRow label="Theme">
            <Segmented
              label="Theme"
              options={THEMES}
              value={settings.theme}
              onChange={(theme) => save.mutate({ theme })}
            />
          </SettingsRow>
          <SettingsRow label="Send key" description="On a touch screen, Enter always starts a new line.">
            <Select
              label="Send key"
              hideLabel
              value={settings.send_key}
              onChange={({ target }) => save.mutate({ send_key: target.value as Settings["send_key"] })}
            >
              <option value="enter">Enter</option>
              <option value="mod_enter">{MOD_LABEL}+Enter</option>
            </Select>
          </SettingsRow>
          <SettingsRow
            label="Time zone"
            description="For the times that Stoa shows you, and for new schedules."
          >
            <TimeZonePicker value={settings.timezone} onChange={(timezone) => save.mutate({ timezone })} />
          </SettingsRow>
        </div>
        <FormError error={save.error} />
      </Stack>
    </SettingsSection>
  );
}

function TimeZonePicker({ value, onChange }: { value: string | null; onChange(zone: string): void }) {
  const labelOf = (zone: string | null) => zone?.replaceAll("_", " ") || "Not set";
  const here = deviceZone();
  const zones = new Set([here, value ?? here, "UTC", ...Intl.supportedValuesOf("timeZone")]);
  return (
    <Picker
      label="Time zone"
      placement="bottom-end"
      options={[...zones].map((zone) => ({
        value: zone,
        label: `${labelOf(zone)}${zone === here ? " (this device)" : ""}`,
      }))}
      value={value ?? ""}
      onChange={onChange}
      trigger={<SelectButton aria-label={`Time zone: ${labelOf(value)}`}>{labelOf(value)}</SelectButton>}
    />
  );
}

function NewChats({ saved }: { saved: Settings }) {
  const { settings, save } = useSavedAtOnce(saved);
  const own = useQuery(workspacesQuery).data?.filter(({ project_id }) => !project_id) ?? [];
  const makeDefault = useChange(["workspaces"], (id: string) =>
    api.PATCH("/api/v1/workspaces/{id}", { params: { path: { id } }, body: { is_default: true } }),
  );
  const workspaceId = makeDefault.isPending ? makeDefault.variables : own.find((each) => each.is_default)?.id;
  return (
    <SettingsSection title="New chats" description="What they start with. Each chat can change it.">
      <Stack gap={12}>
        <div>
          <DefaultProfileRow
            value={settings.profile_id}
            onChange={(profile_id) => save.mutate({ profile_id })}
          />
          <ModelRows
            value={settings}
            unset={{ model: "The team's default", effort: "The team's default" }}
            onChange={save.mutate}
          />
          <SettingsRow label="Workspace" description="For private chats. A project has its own.">
            <Select
              label="Workspace"
              hideLabel
              value={workspaceId ?? ""}
              onChange={({ target }) => makeDefault.mutate(target.value)}
            >
              {own.map(({ id, name }) => (
                <option key={id} value={id}>
                  {name}
                </option>
              ))}
            </Select>
          </SettingsRow>
        </div>
        <FormError error={save.error ?? makeDefault.error} />
      </Stack>
    </SettingsSection>
  );
}
