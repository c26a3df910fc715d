import { useEffect, useRef, useState } from "react";
import { api, fieldError, type Schemas } from "@/api";
import styles from "@/features/settings/settings.module.css";
import {
  Banner,
  Button,
  Card,
  Checkbox,
  Row,
  SettingsSection,
  Stack,
  TextArea,
  TextField,
  toast,
} from "@/ui";
import { Form, FormError, useChange, VERBATIM } from "@/ui/forms";

function textsOf(settings: Schemas["SsoState"]["settings"]) {
  return {
    label: settings?.label ?? "",
    issuer: settings?.issuer ?? "",
    client_id: settings?.client_id ?? "",
    client_secret: "",
    allowed_domains: settings?.allowed_domains?.join(", ") ?? "",
    allowed_groups: settings?.allowed_groups?.join("\n") ?? "",
    admin_groups: settings?.admin_groups?.join("\n") ?? "",
    groups_claim: settings?.groups_claim ?? "",
    scopes: settings?.scopes?.join(" ") ?? "",
  };
}

type Texts = ReturnType<typeof textsOf>;

const words = (text: string) => text.split(/[\s,]+/).filter(Boolean);
/** A group's name may have spaces and commas, as one from LDAP does. */
const lines = (text: string) => text.split("\n").filter((line) => line.trim());

export function ProviderForm({ state: { settings, has_secret } }: { state: Schemas["SsoState"] }) {
  // Only what was typed is held, so the rest follows the server.
  const [typed, setTyped] = useState<Partial<Texts>>({});
  const [dropsSecret, setDropsSecret] = useState(false);
  const { client_secret, ...texts } = { ...textsOf(settings), ...typed };
  const keepsSecret = has_secret && texts.issuer.trim() === settings?.issuer;
  const body: Schemas["NewSso"] = {
    settings: {
      ...texts,
      allowed_domains: words(texts.allowed_domains),
      allowed_groups: lines(texts.allowed_groups),
      admin_groups: lines(texts.admin_groups),
      groups_claim: texts.groups_claim.trim() || null,
      scopes: words(texts.scopes),
      passwords_off: settings?.passwords_off ?? false,
    },
    client_secret: dropsSecret ? null : client_secret || undefined,
  };
  const save = useChange(
    ["settings"],
    () => api.PUT("/api/v1/team/sso", { body }),
    () => {
      setTyped({});
      setDropsSecret(false);
      toast("Single sign-on saved");
    },
  );
  const field = (name: keyof Texts) => ({
    ...VERBATIM,
    name,
    value: name === "client_secret" ? client_secret : texts[name],
    error: fieldError(save.error, name),
    onChange: ({ target }: { target: { value: string } }) =>
      setTyped((old) => ({ ...old, [name]: target.value })),
  });

  // The field at fault may be a screen above the button.
  const card = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (save.error) card.current?.querySelector<HTMLElement>("[aria-invalid]")?.focus();
  }, [save.error]);

  return (
    <SettingsSection title="Identity provider" description="Stoa checks that it answers before saving.">
      <Card ref={card}>
        <Form onSubmit={save.mutate}>
          <div className={styles.columns}>
            <TextField
              label="Name"
              hint="For the button: “Sign in with Okta”."
              required
              {...field("label")}
            />
            <TextField
              label="Issuer address"
              type="url"
              hint="Exactly as the provider gives it."
              required
              {...field("issuer")}
            />
            <TextField label="Client ID" required {...field("client_id")} />
            <Stack gap={4}>
              <TextField
                label="Client secret"
                type="password"
                disabled={dropsSecret}
                hint={
                  keepsSecret ? "One is stored. Leave this empty to keep it." : "A public client has none."
                }
                {...field("client_secret")}
                autoComplete="new-password"
              />
              {keepsSecret && (
                <Checkbox label="Remove the stored secret" checked={dropsSecret} onChange={setDropsSecret} />
              )}
            </Stack>
          </div>
          <div className={styles.part}>
            <h3>Who may sign in</h3>
            <p className={styles.muted}>One match is enough. An account is made at the first sign-in.</p>
          </div>
          <TextField
            label="Email domains"
            hint="Such as example.com, with commas between. The provider must have verified the address."
            {...field("allowed_domains")}
          />
          <div className={styles.columns}>
            <TextArea label="Groups" hint="One on each line." rows={2} {...field("allowed_groups")} />
            <TextArea
              label="Admin groups"
              hint="If you name any, each sign-in makes their people admins and everyone else a member, you included."
              rows={2}
              {...field("admin_groups")}
            />
            <TextField
              label="Groups claim"
              placeholder="groups"
              hint="Dots lead inside, as in realm_access.roles."
              {...field("groups_claim")}
            />
            <TextField label="More scopes" hint="Beside openid, email and profile." {...field("scopes")} />
          </div>
          <FormError error={save.error} fields={[...Object.keys(texts), "client_secret", "passwords_off"]} />
          {fieldError(save.error, "passwords_off") && (
            <Banner tone="danger">
              Allow passwords before you change the provider, or it could lock you out.
            </Banner>
          )}
          <Row>
            <Button type="submit" variant="primary" busy={save.isPending}>
              {settings ? "Save" : "Turn on single sign-on"}
            </Button>
          </Row>
        </Form>
      </Card>
    </SettingsSection>
  );
}
