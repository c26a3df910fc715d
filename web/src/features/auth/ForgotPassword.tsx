import { useMutation } from "@tanstack/react-query";
import { api, fieldError } from "@/api";
import { EmailField } from "@/features/users/AccountFields";
import { Banner, Button, Stack } from "@/ui";
import { Form, FormError, useFields } from "@/ui/forms";

const focus = (element: HTMLElement | null) => element?.focus();

/** Takes the place of the password form, and so of the button that had the focus. */
export function ForgotPassword({ email, onBack }: { email: string; onBack(): void }) {
  const { values, field } = useFields({ email });
  const ask = useMutation({ mutationFn: () => api.POST("/api/v1/auth/forgot-password", { body: values }) });
  if (ask.isSuccess) {
    return (
      <Stack>
        <Banner tone="ok" title="Check your mail">
          If {values.email} has an account, a link to choose a new password is on its way there.
        </Banner>
        <Button ref={focus} onClick={onBack}>
          Back to sign-in
        </Button>
      </Stack>
    );
  }
  return (
    <Form onSubmit={ask.mutate}>
      <EmailField
        ref={focus}
        hint="Stoa mails you a link with which to choose a new password."
        error={fieldError(ask.error, "email")}
        {...field("email")}
      />
      <FormError error={ask.error} fields={["email"]} />
      <Button type="submit" variant="primary" busy={ask.isPending}>
        Send reset link
      </Button>
      <Button variant="ghost" onClick={onBack}>
        Back to sign-in
      </Button>
    </Form>
  );
}
