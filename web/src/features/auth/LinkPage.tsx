import { useMutation, useQuery } from "@tanstack/react-query";
import { useLocation } from "wouter";
import { ApiError, api, fieldError, messageOf, queryClient, type Schemas, unwrap } from "@/api";
import { useSignInMethods } from "@/features/sso/queries";
import { SsoButton } from "@/features/sso/SsoButton";
import { EmailField, NameField, NewPasswordField } from "@/features/users/AccountFields";
import { meQuery } from "@/features/users/queries";
import { appUrl } from "@/lib/urls";
import { BarePage, FailedPage } from "@/shell";
import { Banner, Button, ButtonLink, Stack } from "@/ui";
import { Form, FormError, useFields } from "@/ui/forms";
import styles from "./auth.module.css";

/** The token of an invitation or a password reset, if that is what the path is. */
export const linkIn = (path: string) => /^\/(?:invite|reset)\/([^/]+)\/?$/.exec(path)?.[1];

/** A new load drops all that was somebody else's, and takes the spent link out of the history. */
const enter = () => location.replace(appUrl(""));

interface LinkProps {
  token: string;
  link: Schemas["LinkDetails"];
}

export default function LinkPage() {
  const token = linkIn(useLocation()[0]) ?? "";
  const {
    data: link,
    error,
    refetch,
  } = useQuery({
    queryKey: ["links", token],
    queryFn: () => unwrap(api.POST("/api/v1/auth/link", { body: { token } })),
  });
  if (link) return link.invited_by ? <Join token={token} link={link} /> : <Reset token={token} link={link} />;
  if (!(error instanceof ApiError && error.code === "wrong_link"))
    return error && <FailedPage error={error} onRetry={refetch} />;
  return (
    <BarePage title="This link does not work" description={messageOf(error)}>
      <ButtonLink href="/">Go to Stoa</ButtonLink>
    </BarePage>
  );
}

function SomeoneElse({ link }: Pick<LinkProps, "link">) {
  const me = queryClient.getQueryData(meQuery.queryKey);
  if (!me || me.email === link.email) return null;
  return (
    <Banner tone="warn">
      You are signed in as {me.email}. Using this link signs you in as someone else.
    </Banner>
  );
}

function Join({ token, link }: LinkProps) {
  const methods = useSignInMethods();
  if (!methods) return null;
  // The provider's word leads to an invitation only through its address.
  const provider = link.email || !methods.passwords ? methods.sso : null;
  return (
    <BarePage title="Join Stoa" description={`${link.invited_by} has invited you.`}>
      <SomeoneElse link={link} />
      <Stack>
        {provider && <SsoButton provider={provider} next="/" />}
        {provider && methods.passwords && <p className={styles.or}>or</p>}
        {methods.passwords ? (
          <JoinForm token={token} link={link} isMain={!provider} />
        ) : (
          link.email && <p className={styles.note}>Use your account with the address {link.email}.</p>
        )}
      </Stack>
    </BarePage>
  );
}

function JoinForm({ token, link, isMain }: LinkProps & { isMain: boolean }) {
  const { values, field } = useFields({ name: "", email: link.email ?? "", password: "" });
  const join = useMutation({
    mutationFn: () => api.POST("/api/v1/auth/join", { body: { ...values, token, cookies: true } }),
    onSuccess: enter,
  });
  return (
    <Form onSubmit={join.mutate}>
      <NameField label="Your name" error={fieldError(join.error, "name")} {...field("name")} />
      <EmailField
        readOnly={Boolean(link.email)}
        hint={link.email && "The invitation is for this address."}
        error={fieldError(join.error, "email")}
        {...field("email")}
      />
      <NewPasswordField label="Password" error={fieldError(join.error, "password")} {...field("password")} />
      <FormError error={join.error} fields={Object.keys(values)} />
      <Button
        type="submit"
        variant={isMain ? "primary" : "secondary"}
        busy={join.isPending || join.isSuccess}
      >
        Create account
      </Button>
    </Form>
  );
}

function Reset({ token, link }: LinkProps) {
  const { values, field } = useFields({ password: "" });
  const reset = useMutation({
    mutationFn: () => api.POST("/api/v1/auth/password-reset", { body: { ...values, token, cookies: true } }),
    onSuccess: enter,
  });
  return (
    <BarePage
      title="Choose a new password"
      description={`For ${link.email}. It signs you out everywhere else.`}
    >
      <SomeoneElse link={link} />
      <Form onSubmit={reset.mutate}>
        {/* Tells a password manager whose password this is. */}
        <input hidden readOnly autoComplete="username" value={link.email ?? ""} />
        <NewPasswordField
          label="New password"
          error={fieldError(reset.error, "password")}
          {...field("password")}
        />
        <FormError error={reset.error} fields={["password"]} />
        <Button type="submit" variant="primary" busy={reset.isPending || reset.isSuccess}>
          Set password and sign in
        </Button>
      </Form>
    </BarePage>
  );
}
