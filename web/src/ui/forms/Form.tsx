import { type ReactNode, useState } from "react";
import { ApiError, messageOf } from "@/api/errors";
import { Banner, Button, Dialog, Stack } from "@/ui";

interface FormErrorProps {
  error: unknown;
  /** The fields that show their own errors. */
  fields?: readonly string[];
}

/** The end of a long form may be out of sight. */
function reveal(element: HTMLElement | null) {
  element?.scrollIntoView({ block: "nearest" });
}

/** Why a request failed, unless one of the form's fields says so already. */
export function FormError({ error, fields = [] }: FormErrorProps) {
  if (!error || (error instanceof ApiError && fields.includes(error.field ?? ""))) return null;
  return (
    <div ref={reveal}>
      <Banner tone="danger">{messageOf(error)}</Banner>
    </div>
  );
}

/** A column of fields. `onSubmit` is called once they are valid. */
export function Form({ onSubmit, children }: { onSubmit(): void; children: ReactNode }) {
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      <Stack>{children}</Stack>
    </form>
  );
}

interface FormDialogProps extends Pick<FormErrorProps, "fields"> {
  title: string;
  description?: ReactNode;
  /** The verb on the main button. */
  action: string;
  /** From `useMutation`. */
  mutation: { mutate(): void; isPending: boolean; error: unknown };
  onClose(): void;
  children: ReactNode;
}

/** A dialog that sends one request, and keeps its input if that fails. */
export function FormDialog({ action, mutation, fields, children, ...dialog }: FormDialogProps) {
  return (
    <Dialog
      {...dialog}
      onSubmit={() => mutation.mutate()}
      actions={
        <>
          <Button onClick={dialog.onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={mutation.isPending}>
            {action}
          </Button>
        </>
      }
    >
      <Stack>
        {children}
        <FormError error={mutation.error} fields={fields} />
      </Stack>
    </Dialog>
  );
}

/** The state of a form whose fields are all text. Spread `field("name")` onto the control. */
export function useFields<Values extends Record<string, string>>(initial: Values) {
  const [values, setValues] = useState(initial);
  const change = (changes: Partial<Values>) => setValues((old) => ({ ...old, ...changes }));
  const field = (name: keyof Values & string) => ({
    name,
    value: values[name],
    onChange: (event: { target: { value: string } }) =>
      change({ [name]: event.target.value } as Partial<Values>),
  });
  return { values, field, change };
}

/** For addresses, keys and paths, which a phone would otherwise capitalise and correct. */
export const VERBATIM = { autoCapitalize: "off", autoCorrect: "off", autoComplete: "off", spellCheck: false };
