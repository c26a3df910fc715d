import { useMutation, useQuery } from "@tanstack/react-query";
import { api, fieldError, type Schemas, unwrap } from "@/api";
import { projectsQuery } from "@/features/projects/queries";
import { type ProjectRole, ROLE_NAMES } from "@/features/projects/roles";
import styles from "@/features/settings/settings.module.css";
import { formatStamp, useClock } from "@/lib/time";
import { Banner, Button, CopyButton, Dialog, Select, Stack } from "@/ui";
import { FormDialog, useChange, useFields } from "@/ui/forms";
import { EmailField } from "./AccountFields";
import { isLoopback } from "./loopback";
import { RoleSelect } from "./personDialogs";

interface LinkDialogProps {
  /** "invitation" or "reset link". */
  noun: string;
  link: Schemas["Link"];
  /** Where it went, if it was mailed. */
  email: string;
  onClose(): void;
}

function LinkDialog({ noun, link, email, onClose }: LinkDialogProps) {
  const way = link.mailed
    ? `It is being mailed to ${email}, and you can also pass it on yourself.`
    : "It was not mailed, so pass it on yourself.";
  const until = formatStamp(link.expires_at, useClock());
  return (
    <Dialog
      title={link.mailed ? `The ${noun} is on its way` : `Copy the ${noun}`}
      description={`${way} It is shown only now, and works once, until ${until}.`}
      onClose={onClose}
      actions={
        <>
          <Button onClick={onClose}>Done</Button>
          <CopyButton text={link.url} label="Copy link" showLabel variant="primary" />
        </>
      }
    >
      <Stack gap={12}>
        <code className={styles.secret}>{link.url}</code>
        {isLoopback(link.url) && (
          <Banner tone="warn" title="This link works only on this machine.">
            For others to reach Stoa, set STOA_LISTEN to an address that they can reach and STOA_PUBLIC_URL to
            the one that they will open. Then restart it and make a new link.
          </Banner>
        )}
      </Stack>
    </Dialog>
  );
}

export function InviteDialog({ methods, onClose }: { methods: Schemas["SignInMethods"]; onClose(): void }) {
  const owned = useQuery(projectsQuery).data?.filter(({ role }) => role === "owner") ?? [];
  const { values, field } = useFields({
    email: "",
    role: "member" as Schemas["Role"],
    project_id: "",
    project_role: "editor" as ProjectRole,
  });
  const body = { ...values, email: values.email || null, project_id: values.project_id || null };
  const invite = useChange(["users"], () => unwrap(api.POST("/api/v1/invitations", { body })));
  if (invite.data)
    return <LinkDialog noun="invitation" email={values.email} link={invite.data} onClose={onClose} />;
  return (
    <FormDialog
      title="Invite someone"
      description="You get a link with which one person can join within seven days."
      action="Create link"
      mutation={invite}
      fields={["email"]}
      onClose={onClose}
    >
      <EmailField
        autoComplete="off"
        required={!methods.passwords}
        hint={
          methods.passwords
            ? "Optional. Without it, whoever has the link chooses."
            : `Theirs at ${methods.sso}. Their domain or group must be one that may sign in.`
        }
        error={fieldError(invite.error, "email")}
        {...field("email")}
      />
      <RoleSelect {...field("role")} />
      {owned.length > 0 && (
        <Select
          label="Project"
          hint="They join it at once. You can choose one that you own."
          {...field("project_id")}
        >
          <option value="">None</option>
          {owned.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </Select>
      )}
      {values.project_id && (
        <Select label="Role in the project" {...field("project_role")}>
          {Object.entries(ROLE_NAMES).map(([role, name]) => (
            <option key={role} value={role}>
              {name}
            </option>
          ))}
        </Select>
      )}
    </FormDialog>
  );
}

export function ResetDialog({
  user: { id, name, email },
  onClose,
}: {
  user: Schemas["User"];
  onClose(): void;
}) {
  const issue = useMutation({
    mutationFn: () => unwrap(api.POST("/api/v1/users/{id}/password-reset", { params: { path: { id } } })),
  });
  if (issue.data) return <LinkDialog noun="reset link" email={email} link={issue.data} onClose={onClose} />;
  return (
    <FormDialog
      title={`Reset the password of ${name}?`}
      action="Create link"
      mutation={issue}
      onClose={onClose}
    >
      <p className={styles.muted}>
        Whoever opens the link chooses a new password and is signed in as them. Until then the old password
        works. Any earlier link stops working.
      </p>
    </FormDialog>
  );
}
