import type { ReactNode } from "react";
import { api, type Schemas } from "@/api";
import { hasLeft, tellOtherTabs } from "@/features/auth/leaving";
import styles from "@/features/settings/settings.module.css";
import { Banner, Button, Dialog, Stack, toast } from "@/ui";
import { FormError, useChange } from "@/ui/forms";
import { useMe } from "./useMe";

interface PersonProps {
  user: Schemas["User"];
  onClose(): void;
}

interface LeavingProps extends PersonProps {
  verb: string;
  done: string;
  description: string;
  send(): Promise<unknown>;
  children: ReactNode;
}

/** It stays open to show a refusal, such as the last admin's. */
function LeavingDialog({ user, onClose, verb, done, description, send, children }: LeavingProps) {
  const isMe = useMe().id === user.id;
  const change = useChange(isMe ? [] : ["users"], send, () => {
    onClose();
    if (!isMe) return toast(`${user.name} ${done}`);
    tellOtherTabs(null);
    hasLeft.set(true);
  });
  return (
    <Dialog
      role="alertdialog"
      title={`${verb} ${user.name}?`}
      description={description}
      onClose={onClose}
      actions={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="danger" busy={change.isPending} onClick={() => change.mutate()}>
            {verb}
          </Button>
        </>
      }
    >
      <Stack>
        {children}
        {isMe && !change.error && (
          <Banner tone="warn">This is your own account. You will be signed out.</Banner>
        )}
        <FormError error={change.error} />
      </Stack>
    </Dialog>
  );
}

function Effects({ title, items }: { title: string; items: string[] }) {
  return (
    <div className={styles.effects}>
      <h3>{title}</h3>
      <ul>
        {items.map((item) => (
          <li key={item}>{item}</li>
        ))}
      </ul>
    </div>
  );
}

export function DisableDialog(props: PersonProps) {
  const params = { path: { id: props.user.id } };
  return (
    <LeavingDialog
      {...props}
      verb="Disable"
      done="is disabled"
      description="They cannot sign in until an admin enables them again."
      send={() => api.PATCH("/api/v1/users/{id}", { params, body: { disabled: true } })}
    >
      <Effects
        title="Ends now, for good"
        items={[
          "Their sign-ins and API keys",
          "Their runs, in projects too",
          "Their reset link, and invitations that they made",
        ]}
      />
      <Effects title="Stays" items={["Their chats, files, memory and skills", "Their place in projects"]} />
    </LeavingDialog>
  );
}

export function RemoveDialog(props: PersonProps) {
  return (
    <LeavingDialog
      {...props}
      verb="Remove"
      done="was removed"
      description="This cannot be undone. To keep what is theirs, disable them instead."
      send={() => api.DELETE("/api/v1/users/{id}", { params: { path: { id: props.user.id } } })}
    >
      <Effects
        title="Deleted"
        items={[
          "Their account, sign-ins and API keys. Their runs stop",
          "Their private chats, tasks, files, memory, skills, profiles, secrets and MCP servers",
          "Any project that has no other member, with all that is in it",
        ]}
      />
      <Effects
        title="Stays"
        items={[
          "What they wrote in other projects, under their name",
          "A project that they alone own, which goes to another of its members",
          "Their usage, and their entries in the activity log",
        ]}
      />
    </LeavingDialog>
  );
}
