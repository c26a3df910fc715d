import { useQuery } from "@tanstack/react-query";
import { api, fieldError, type Schemas } from "@/api";
import styles from "@/features/settings/settings.module.css";
import { useMe } from "@/features/users/useMe";
import { Button, CopyButton, confirm, SettingsRow, SettingsSection, Stack, Switch } from "@/ui";
import { FormError, Loaded, useChange } from "@/ui/forms";
import { beginSso } from "./attempt";
import { ProviderForm } from "./ProviderForm";
import { ssoQuery } from "./queries";

export default function SsoSettings() {
  return (
    <Loaded query={useQuery(ssoQuery)}>
      {(state) => (
        <>
          {state.settings && <InUse settings={state.settings} />}
          <SettingsSection
            title="Callback address"
            description="Register Stoa at any OpenID Connect provider as a web application, with this as its redirect address."
          >
            <div className={styles.copyable}>
              <code className={styles.secret}>{state.callback_url}</code>
              <CopyButton text={state.callback_url} label="Copy the callback address" />
            </div>
          </SettingsSection>
          <ProviderForm state={state} />
        </>
      )}
    </Loaded>
  );
}

function InUse({ settings }: { settings: Schemas["SsoSettings"] }) {
  const { has_sso: isLinked } = useMe();
  const setPasswords = useChange(["settings"], (areOn: boolean) =>
    api.PUT("/api/v1/team/sso", { body: { settings: { ...settings, passwords_off: !areOn } } }),
  );
  const turnOff = useChange(["settings"], () => api.DELETE("/api/v1/team/sso"));

  async function askToSetPasswords(areOn: boolean) {
    const message = `Everyone must then sign in with ${settings.label}. Those who are signed in stay so, and API keys keep working.`;
    if (areOn || (await confirm({ title: "Turn passwords off?", message, action: "Turn passwords off" })))
      setPasswords.mutate(areOn);
  }

  async function askToTurnOff() {
    const message =
      "These settings are forgotten, and passwords work again. Someone who has no password needs a reset link from an admin.";
    if (await confirm({ title: "Turn single sign-on off?", message, action: "Turn off", danger: true }))
      turnOff.mutate();
  }

  const lockOut = fieldError(setPasswords.error, "passwords_off");
  return (
    <SettingsSection title="Single sign-on is on" description={`People can sign in with ${settings.label}.`}>
      <Stack gap={12}>
        <div>
          <SettingsRow
            label="Your account"
            description={
              isLinked
                ? "You have signed in through single sign-on."
                : "Sign in through the provider once, to see that it works."
            }
          >
            <Button onClick={() => beginSso()}>Try signing in</Button>
          </SettingsRow>
          <SettingsRow
            label="Allow passwords"
            description={
              lockOut ? (
                <span role="alert" className={styles.refusal}>
                  {lockOut}
                </span>
              ) : (
                "You can turn them off once you have signed in through the provider."
              )
            }
          >
            <Switch
              label="Allow passwords"
              hideLabel
              checked={setPasswords.isPending ? setPasswords.variables : !settings.passwords_off}
              onChange={askToSetPasswords}
            />
          </SettingsRow>
          <SettingsRow label="Stop using it" description="Accounts stay, and passwords work again.">
            <Button busy={turnOff.isPending} onClick={askToTurnOff}>
              Turn off
            </Button>
          </SettingsRow>
        </div>
        <FormError error={turnOff.error ?? setPasswords.error} fields={["passwords_off"]} />
      </Stack>
    </SettingsSection>
  );
}
