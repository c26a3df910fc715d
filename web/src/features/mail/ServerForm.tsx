import { useState } from "react";
import { api, fieldError, type Schemas } from "@/api";
import { useRevealedError } from "@/features/scopes/useRevealedError";
import styles from "@/features/settings/settings.module.css";
import { Button, Card, Row, Select, SettingsSection, TextField, toast } from "@/ui";
import { Form, FormError, useChange, VERBATIM } from "@/ui/forms";

type State = Schemas["TeamMail"];
type Security = Schemas["MailSecurity"];

const SECURITIES: Record<Security, { label: string; port: string }> = {
  starttls: { label: "STARTTLS", port: "587" },
  tls: { label: "TLS", port: "465" },
  none: { label: "None", port: "25" },
};

function textsOf(settings: State["settings"]) {
  return {
    host: settings?.host ?? "",
    port: String(settings?.port ?? SECURITIES.starttls.port),
    security: settings?.security ?? ("starttls" as Security),
    username: settings?.username ?? "",
    password: "",
    from: settings?.from ?? "",
  };
}

type Texts = ReturnType<typeof textsOf>;

export function ServerForm({ state: { settings, has_password } }: { state: State }) {
  // Only what was typed is held, so the rest follows the server.
  const [typed, setTyped] = useState<Partial<Texts>>({});
  const texts = { ...textsOf(settings), ...typed };
  const body = {
    host: texts.host.trim(),
    port: Number(texts.port),
    security: texts.security,
    username: texts.username.trim() || null,
    password: texts.password || undefined,
    from: texts.from.trim(),
  };
  // The server hands a stored password to no other host or account, and over no other encryption.
  const keepsPassword =
    has_password &&
    body.host === settings?.host &&
    body.port === settings.port &&
    body.security === settings.security &&
    body.username === settings.username;
  const save = useChange(
    ["settings"],
    () => api.PUT("/api/v1/team/mail", { body }),
    () => {
      setTyped({});
      toast("Mail settings saved");
    },
  );
  const field = (name: keyof Texts) => ({
    ...VERBATIM,
    name,
    value: texts[name],
    error: fieldError(save.error, name),
    onChange: ({ target }: { target: { value: string } }) =>
      setTyped((old) => ({ ...old, [name]: target.value })),
  });
  useRevealedError(save.error);
  function chooseSecurity(security: Security) {
    const isUsualPort = texts.port === SECURITIES[texts.security].port;
    setTyped({ ...typed, security, ...(isUsualPort && { port: SECURITIES[security].port }) });
  }

  return (
    <SettingsSection
      title="Mail server"
      description="For notifications, invitations and password resets, over SMTP."
    >
      <Card>
        <Form onSubmit={save.mutate}>
          <div className={styles.columns}>
            <TextField label="Host" placeholder="smtp.example.com" required {...field("host")} />
            <TextField label="From" placeholder="Stoa <stoa@example.com>" required {...field("from")} />
            <Select
              label="Encryption"
              hint={texts.security === "none" ? "Only for a relay on a network that you trust." : undefined}
              {...field("security")}
              onChange={({ target }) => chooseSecurity(target.value as Security)}
            >
              {Object.entries(SECURITIES).map(([security, { label }]) => (
                <option key={security} value={security}>
                  {label}
                </option>
              ))}
            </Select>
            <TextField label="Port" type="number" min={1} max={65535} required {...field("port")} />
            <TextField
              label="Username"
              hint="Leave it empty if the server asks for none."
              {...field("username")}
            />
            <TextField
              label="Password"
              type="password"
              required={body.username !== null && !keepsPassword}
              hint={keepsPassword ? "One is stored. Leave this empty to keep it." : undefined}
              {...field("password")}
              autoComplete="new-password"
            />
          </div>
          <FormError error={save.error} fields={Object.keys(texts)} />
          <Row>
            <Button type="submit" variant="primary" busy={save.isPending}>
              {settings ? "Save" : "Turn on mail"}
            </Button>
          </Row>
        </Form>
      </Card>
    </SettingsSection>
  );
}
