import { useQuery } from "@tanstack/react-query";
import { api, type Schemas, unwrap } from "@/api";
import { Deliveries } from "@/features/notifications/Deliveries";
import { deliveriesQuery } from "@/features/notifications/queries";
import { TestButton } from "@/features/notifications/TestButton";
import { useMe } from "@/features/users/useMe";
import { Button, confirm, SettingsRow, SettingsSection, Stack } from "@/ui";
import { FormError, Loaded, useChange } from "@/ui/forms";
import { ServerForm } from "./ServerForm";

const RECENT_MAILS = 3;
const SENDING_MS = 5000;

export default function MailSettings() {
  const mail = useQuery({
    queryKey: ["settings", "mail"],
    queryFn: () => unwrap(api.GET("/api/v1/team/mail")),
    // No event tells of a letter's fate.
    staleTime: 0,
    refetchInterval: ({ state }) =>
      state.data?.letters.some(({ status }) => status === "pending") && SENDING_MS,
  });
  return (
    <Loaded query={mail}>
      {(state) => (
        <>
          {state.settings && <InUse settings={state.settings} />}
          <ServerForm state={state} />
          {state.letters.length > 0 && (
            <SettingsSection title="Invitations and password resets">
              <Deliveries label="Invitations and password resets" items={state.letters} />
            </SettingsSection>
          )}
        </>
      )}
    </Loaded>
  );
}

function InUse({ settings }: { settings: Schemas["MailSettings"] }) {
  const { email } = useMe();
  const mails = useQuery(deliveriesQuery).data?.filter(({ channel }) => channel === "email") ?? [];
  const turnOff = useChange(["settings"], () => api.DELETE("/api/v1/team/mail"));
  async function askToTurnOff() {
    const message =
      "These settings are forgotten. Nobody gets notifications by email, and admins must pass on invitations and reset links themselves.";
    if (await confirm({ title: "Turn mail off?", message, action: "Turn off", danger: true }))
      turnOff.mutate();
  }
  return (
    <SettingsSection title="Mail is on" description={`It is sent from ${settings.from}.`}>
      <Stack gap={12}>
        <div>
          <SettingsRow label="Try it" description={`A test goes to ${email}.`}>
            <TestButton channel="email" />
          </SettingsRow>
          <SettingsRow label="Stop using it" description="Stoa then sends no mail at all.">
            <Button busy={turnOff.isPending} onClick={askToTurnOff}>
              Turn off
            </Button>
          </SettingsRow>
        </div>
        <FormError error={turnOff.error} />
        {mails.length > 0 && <Deliveries label="Recent mail to you" items={mails.slice(0, RECENT_MAILS)} />}
      </Stack>
    </SettingsSection>
  );
}
