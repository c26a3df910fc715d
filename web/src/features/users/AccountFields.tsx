import type { ComponentProps } from "react";
import { TextField } from "@/ui";

type Props = Partial<ComponentProps<typeof TextField>>;

/** Like `EmailField`, the browser fills it with the reader's own. For another's, set `autoComplete="off"`. */
export function NameField(props: Props) {
  return <TextField label="Name" autoComplete="name" required {...props} />;
}

export function EmailField(props: Props) {
  return <TextField label="Email" type="email" autoComplete="username" required {...props} />;
}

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
