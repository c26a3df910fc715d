import { useMutation } from "@tanstack/react-query";
import { ApiError, api, fieldError } from "@/api";
import { EmailField, NameField, NewPasswordField } from "@/features/users/AccountFields";
import { Button } from "@/ui";
import { Form, FormError, useFields } from "@/ui/forms";
import { SetupStep } from "./SetupStep";
import { signIn } from "./useSignIn";

export function CreateAdmin({ token }: { token: string }) {
  const { values, field } = useFields({ name: "", email: "", password: "" });
  const create = useMutation({
    async mutationFn() {
      const signInAsAdmin = () => signIn({ email: values.email, password: values.password });
      try {
        await api.POST("/api/v1/setup", { body: { ...values, token } });
      } catch (error) {
        // An earlier try may have made the account, and lost only the answer.
        if (!(error instanceof ApiError && error.code === "already_set_up")) throw error;
        return signInAsAdmin().catch(() => Promise.reject(error));
      }
      await signInAsAdmin();
    },
  });
  return (
    <SetupStep step="Account" title="Welcome to Stoa" description="First, make the admin's account.">
      <Form onSubmit={create.mutate}>
        <NameField label="Your name" error={fieldError(create.error, "name")} {...field("name")} />
        <EmailField error={fieldError(create.error, "email")} {...field("email")} />
        <NewPasswordField
          label="Password"
          error={fieldError(create.error, "password")}
          {...field("password")}
        />
        <FormError error={create.error} fields={["name", "email", "password"]} />
        <Button type="submit" variant="primary" busy={create.isPending}>
          Create account
        </Button>
      </Form>
    </SetupStep>
  );
}
