import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { useLocation } from "wouter";
import { api, unwrap } from "@/api";
import { ssoRefusal, wantedPage } from "@/features/sso/attempt";
import { useSignInMethods } from "@/features/sso/queries";
import { SsoButton } from "@/features/sso/SsoButton";
import { EmailField } from "@/features/users/AccountFields";
import { BarePage } from "@/shell";
import { Banner, Button, Dialog, Stack, TextField } from "@/ui";
import { Form, FormError, useFields } from "@/ui/forms";
import styles from "./auth.module.css";
import { CreateAdmin } from "./CreateAdmin";
import { ForgotPassword } from "./ForgotPassword";
import LinkPage, { linkIn } from "./LinkPage";
import { useSignIn } from "./useSignIn";

interface PasswordFormProps {
  knownEmail: string;
  isMain: boolean;
  canReset: boolean;
}

function PasswordForm({ knownEmail, isMain, canReset }: PasswordFormProps) {
  const { values, field } = useFields({ email: knownEmail, password: "" });
  const signIn = useSignIn();
  const [hasForgotten, setHasForgotten] = useState(false);
  if (hasForgotten) return <ForgotPassword email={values.email} onBack={() => setHasForgotten(false)} />;
  return (
    <Form onSubmit={() => signIn.mutate(values)}>
      <EmailField {...field("email")} />
      <TextField
        label="Password"
        type="password"
        autoComplete="current-password"
        required
        data-autofocus={knownEmail ? "" : undefined}
        {...field("password")}
      />
      <FormError error={signIn.error} />
      <Button type="submit" variant={isMain ? "primary" : "secondary"} busy={signIn.isPending}>
        Sign in
      </Button>
      {canReset && (
        <Button variant="ghost" onClick={() => setHasForgotten(true)}>
          Forgot your password?
        </Button>
      )}
    </Form>
  );
}

function SignInForm({ knownEmail = "" }: { knownEmail?: string }) {
  const methods = useSignInMethods();
  if (!methods) return null;
  return (
    <Stack>
      {methods.sso && <SsoButton provider={methods.sso} />}
      {methods.sso && methods.passwords && <p className={styles.or}>or</p>}
      {methods.passwords && (
        <PasswordForm knownEmail={knownEmail} isMain={!methods.sso} canReset={methods.password_reset} />
      )}
    </Stack>
  );
}

/** For a sign-in that ended while the page was open. The page stays as it is beneath. */
export function SignInDialog({ email }: { email: string }) {
  // A dialog gives its first field the focus only as it opens.
  if (!useSignInMethods()) return null;
  return (
    <Dialog title="Sign in again" description="Your sign-in has ended. What you were writing is kept.">
      <SignInForm knownEmail={email} />
    </Dialog>
  );
}

/** Stands in for whatever address was asked for, which then opens after the sign-in. */
export function SignedOutScreen() {
  const setup = useQuery({
    queryKey: ["setup"],
    queryFn: () => unwrap(api.GET("/api/v1/setup")),
    retry: false,
    refetchOnReconnect: false,
  });
  const [path] = useLocation();
  if (setup.isPending) return null;
  return (
    <div className={styles.screen}>
      {setup.data?.needed ? <FirstVisit /> : linkIn(path) ? <LinkPage /> : <SignInPage />}
    </div>
  );
}

function SignInPage() {
  const [, navigate] = useLocation();
  const [refusal] = useState(ssoRefusal);
  // The next try, by either way, should still lead to the page that was wanted.
  useEffect(() => (refusal ? navigate(wantedPage(), { replace: true }) : undefined), [refusal, navigate]);
  return (
    <BarePage title="Sign in to Stoa">
      {refusal && <Banner tone="danger">{refusal}</Banner>}
      <SignInForm />
    </BarePage>
  );
}

function FirstVisit() {
  const [path] = useLocation();
  const token = new URLSearchParams(location.search).get("token");
  if (path === "/setup" && token) return <CreateAdmin token={token} />;
  return (
    <BarePage title="Stoa is not set up yet" description="The first account is made with a one-time link.">
      <p className={styles.note}>
        Stoa prints that link in its log each time it starts. Look for the line that begins with{" "}
        <strong>Create the first admin at</strong>, and open its address.
      </p>
    </BarePage>
  );
}
