import type { ComponentProps } from "react";
import { TextField } from "@/ui";

export function NewPasswordField(props: ComponentProps<typeof TextField>) {
  return (
    <TextField
      type="password"
      autoComplete="new-password"
      required
      minLength={8}
      hint="At least 8 characters."
      {...props}
    />
  );
}
