import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, queryClient, type Schemas } from "@/api";
import { Checkbox, SettingsSection, Stack } from "@/ui";
import { FormError } from "@/ui/forms";
import { choicesQuery, devicesQuery, webhooksQuery } from "./queries";
import styles from "./Settings.module.css";
import { CHANNEL_LABELS, CHANNELS, type Channel, KIND_LABELS, type Kind } from "./wording";

type Saved = Schemas["NotificationSettings"];
type Choice = Saved["choices"][number];

const ORDER = Object.keys(KIND_LABELS);

/** Shows each tick at once, and takes it back if the server refuses it. */
function useChoices(saved: Saved) {
  const [unsaved, setUnsaved] = useState<Choice[]>([]);
  const save = useMutation({
    // Quick ticks in one row must arrive in their order.
    scope: { id: "notification-choices" },
    async mutationFn(choice: Choice) {
      await api.PUT("/api/v1/me/notifications", { body: { choices: [choice] } });
      await queryClient.invalidateQueries(choicesQuery);
    },
    onSettled: (_result, _error, choice) => setUnsaved((old) => old.filter((it) => it !== choice)),
  });
  const choices = saved.choices
    .map((choice) => unsaved.findLast(({ kind }) => kind === choice.kind) ?? choice)
    .filter(({ kind }) => kind !== "test" && ORDER.includes(kind))
    .sort((one, other) => ORDER.indexOf(one.kind) - ORDER.indexOf(other.kind));
  function choose(kind: Kind, channels: Channel[]) {
    const choice = { kind, channels };
    setUnsaved((old) => [...old, choice]);
    save.mutate(choice);
  }
  return { choices, choose, error: save.error };
}

export function ChoiceMatrix({ saved }: { saved: Saved }) {
  const { choices, choose, error } = useChoices(saved);
  const lacking = Object.entries({
    push: useQuery(devicesQuery).data?.length === 0,
    email: !saved.has_mail,
    webhook: useQuery(webhooksQuery).data?.length === 0,
  }).flatMap(([channel, lacks]) => (lacks ? [CHANNEL_LABELS[channel as Channel]] : []));
  return (
    <SettingsSection
      title="What goes where"
      description="A schedule can name its own channels for its results."
    >
      <Stack gap={8}>
        <div className={styles.frame}>
          <table aria-label="What goes where" className={styles.matrix}>
            <thead>
              <tr>
                <th scope="col">When</th>
                {CHANNELS.map(({ label }) => (
                  <th key={label} scope="col">
                    {label}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {choices.map(({ kind, channels }) => (
                <tr key={kind}>
                  <th scope="row">{KIND_LABELS[kind]}</th>
                  {CHANNELS.map(({ channel, label }) => (
                    <td key={channel} data-header={label}>
                      <Checkbox
                        label={`${KIND_LABELS[kind]}: ${label}`}
                        hideLabel
                        checked={channels.includes(channel)}
                        onChange={(isOn) =>
                          choose(
                            kind,
                            isOn ? [...channels, channel] : channels.filter((it) => it !== channel),
                          )
                        }
                      />
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
        {lacking.length > 0 && (
          <p className={styles.note}>Not set up yet, so nothing is sent there: {lacking.join(", ")}.</p>
        )}
        <FormError error={error} />
      </Stack>
    </SettingsSection>
  );
}
