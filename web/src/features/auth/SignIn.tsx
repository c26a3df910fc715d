import { useQuery } from "@tanstack/react-query";
import { useLocation } from "wouter";
import { api, unwrap } from "@/api";
import { BarePage } from "@/shell";
import { Button, Dialog, TextField } from "@/ui";
import { Form, FormError, useFields } from "@/ui/forms";
import styles from "./auth.module.css";
import { CreateAdmin } from "./CreateAdmin";
import { useSignIn } from "./useSignIn";

function SignInForm({ knownEmail = "" }: { knownEmail?: string }) {
  const { values, field } = useFields({ email: knownEmail, password: "" });
  const signIn = useSignIn();
  return (
    <Form onSubmit={() => signIn.mutate(values)}>
      <TextField label="Email" type="email" autoComplete="username" required {...field("email")} />
      <TextField
        label="Password"
        type="password"
        autoComplete="current-password"
        required
        data-autofocus={knownEmail ? "" : undefined}
        {...field("password")}
      />
      <FormError error={signIn.error} />
      <Button type="submit" variant="primary" busy={signIn.isPending}>
        Sign in
      </Button>
    </Form>
  );
}

/** For a sign-in that ended while the page was open. The page stays as it is beneath. */
export function SignInDialog({ email }: { email: string }) {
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
  if (setup.isPending) return null;
  return (
    <div className={styles.screen}>
      {setup.data?.needed ? (
        <FirstVisit />
      ) : (
        <BarePage title="Sign in to Stoa">
          <SignInForm />
        </BarePage>
      )}
    </div>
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
