import { useMutation, useQuery } from "@tanstack/react-query";
import { Check, LogOut } from "lucide-react";
import { useState } from "react";
import { api, fieldError } from "@/api";
import { signOut } from "@/features/auth/leaving";
import styles from "@/features/settings/settings.module.css";
import { methodsQuery } from "@/features/sso/queries";
import { Button, Card, Chip, Row, SettingsRow, SettingsSection, Stack, TextField, toast } from "@/ui";
import { Form, FormDialog, FormError, useChange, useFields } from "@/ui/forms";
import { NameField, NewPasswordField } from "./AccountFields";
import { useMe } from "./useMe";

export function Account() {
  const me = useMe();
  const methods = useQuery(methodsQuery).data;
  const [typed, setTyped] = useState<string>();
  const [isChangingPassword, setIsChangingPassword] = useState(false);
  const name = typed ?? me.name;
  const rename = useChange(
    ["users"],
    () => api.PATCH("/api/v1/me", { body: { name } }),
    () => {
      setTyped(undefined);
      toast("Name saved");
    },
  );
  const leave = useMutation({ mutationFn: signOut });

  return (
    <>
      <SettingsSection title="Your name" description="Teammates see it beside your messages.">
        <Card>
          <div className={styles.form}>
            <Form onSubmit={rename.mutate}>
              <NameField
                error={fieldError(rename.error, "name")}
                value={name}
                onChange={({ target }) => setTyped(target.value)}
              />
              <FormError error={rename.error} fields={["name"]} />
              <Row>
                <Button type="submit" variant="primary" busy={rename.isPending}>
                  Save name
                </Button>
              </Row>
            </Form>
          </div>
        </Card>
      </SettingsSection>
      <SettingsSection title="Signing in" description={`You are signed in as ${me.email}.`}>
        <Stack gap={12}>
          <div>
            {me.has_password && methods?.passwords !== false && (
              <SettingsRow label="Password" description="Changing it signs you out everywhere else.">
                <Button onClick={() => setIsChangingPassword(true)}>Change password</Button>
              </SettingsRow>
            )}
            {me.has_sso && methods?.sso && (
              <SettingsRow label="Single sign-on" description={`You sign in with ${methods.sso}.`}>
                <Chip tone="ok" icon={Check}>
                  Linked
                </Chip>
              </SettingsRow>
            )}
            <SettingsRow label="This browser" description="Signing out removes your drafts from it.">
              <Button icon={LogOut} busy={leave.isPending} onClick={() => leave.mutate()}>
                Sign out
              </Button>
            </SettingsRow>
          </div>
          <FormError error={leave.error} />
        </Stack>
      </SettingsSection>
      {isChangingPassword && <PasswordDialog email={me.email} onClose={() => setIsChangingPassword(false)} />}
    </>
  );
}

function PasswordDialog({ email, onClose }: { email: string; onClose(): void }) {
  const { values, field } = useFields({ current_password: "", new_password: "" });
  const change = useMutation({
    mutationFn: () => api.POST("/api/v1/me/password", { body: values }),
    onSuccess() {
      onClose();
      toast("Password changed");
    },
  });
  return (
    <FormDialog
      title="Change password"
      description="Your other devices are signed out. API keys keep working."
      action="Change password"
      mutation={change}
      fields={Object.keys(values)}
      onClose={onClose}
    >
      {/* Tells a password manager whose password this is. */}
      <input hidden readOnly autoComplete="username" value={email} />
      <TextField
        label="Current password"
        type="password"
        autoComplete="current-password"
        required
        error={fieldError(change.error, "current_password")}
        {...field("current_password")}
      />
      <NewPasswordField
        label="New password"
        error={fieldError(change.error, "new_password")}
        {...field("new_password")}
      />
    </FormDialog>
  );
}
