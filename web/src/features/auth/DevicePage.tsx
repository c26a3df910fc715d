import { useMutation } from "@tanstack/react-query";
import { api, queryClient } from "@/api";
import { meQuery } from "@/features/users/queries";
import { BarePage } from "@/shell";
import { Banner, Button, ButtonLink, TextField } from "@/ui";
import { Form, FormError, useFields } from "@/ui/forms";

/** The code is typed and never taken from the address, so that a link alone cannot sign a stranger in. */
export default function DevicePage() {
  const email = queryClient.getQueryData(meQuery.queryKey)?.email;
  const { values, field } = useFields({ user_code: "" });
  const approve = useMutation({
    mutationFn: () => api.POST("/api/v1/auth/device/approve", { body: values }),
  });
  if (approve.isSuccess)
    return (
      <BarePage title="Your terminal is signed in" description="You can close this page and go back to it.">
        <ButtonLink href="/">Go to Stoa</ButtonLink>
      </BarePage>
    );
  return (
    <BarePage title="Sign in a terminal" description={`It will be able to do all that ${email} can.`}>
      <Form onSubmit={approve.mutate}>
        <TextField
          label="Code"
          hint="The eight letters that stoa login shows."
          autoComplete="off"
          autoCapitalize="characters"
          spellCheck={false}
          autoFocus
          required
          {...field("user_code")}
        />
        <Banner tone="warn">Never type a code that someone has sent you.</Banner>
        <FormError error={approve.error} fields={[]} />
        <Button type="submit" variant="primary" busy={approve.isPending}>
          Sign the terminal in
        </Button>
      </Form>
    </BarePage>
  );
}
