import { BarePage } from "@/shell";
import { ButtonLink, Stack, TextField } from "@/ui";

export default function BareFormPage() {
  return (
    <BarePage title="A bare page" description="For what comes before the navigation.">
      <Stack>
        <TextField label="Email" type="email" />
        <TextField label="Password" type="password" />
        <ButtonLink href="/" variant="primary">
          Continue
        </ButtonLink>
      </Stack>
    </BarePage>
  );
}
