import { useQuery } from "@tanstack/react-query";
import { Ban, CircleCheck, KeyRound, Link2, Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, type Schemas } from "@/api";
import styles from "@/features/settings/settings.module.css";
import { methodsQuery } from "@/features/sso/queries";
import {
  Avatar,
  Button,
  Chip,
  type Column,
  MenuItem,
  MenuSeparator,
  Row,
  SettingsSection,
  Stack,
  Table,
  toast,
} from "@/ui";
import { FormError, Loaded, RowMenu, useChange } from "@/ui/forms";
import { Invitations } from "./Invitations";
import { DisableDialog, RemoveDialog } from "./leavingDialogs";
import { InviteDialog, ResetDialog } from "./linkDialogs";
import { AddDialog, EditDialog, ROLES } from "./personDialogs";
import { isActive, usersQuery } from "./queries";
import { useMe } from "./useMe";

type User = Schemas["User"];
type Methods = Schemas["SignInMethods"];

const DIALOGS = { edit: EditDialog, reset: ResetDialog, disable: DisableDialog, remove: RemoveDialog };

/** Only the ways that work today. */
function waysIn({ has_password, has_sso }: User, { passwords, sso }: Methods): string {
  const ways = [has_password && passwords && "Password", (has_sso || !passwords) && sso].filter(Boolean);
  return ways.join(", ") || "No password yet";
}

export function People() {
  const me = useMe();
  const methods = useQuery(methodsQuery).data ?? { passwords: true, sso: null, password_reset: false };
  const [open, setOpen] = useState<"invite" | "add" | { dialog: keyof typeof DIALOGS; user: User }>();
  const close = () => setOpen(undefined);
  const enable = useChange(
    ["users"],
    ({ id }: User) =>
      api.PATCH("/api/v1/users/{id}", { params: { path: { id } }, body: { disabled: false } }),
    (_, { name }) => toast(`${name} can sign in again`),
  );

  function menuOf(user: User) {
    const show = (dialog: keyof typeof DIALOGS) => () => setOpen({ dialog, user });
    return (
      <RowMenu name={user.name}>
        <MenuItem icon={Pencil} onSelect={show("edit")}>
          Edit
        </MenuItem>
        {methods.passwords && isActive(user) && (
          <MenuItem icon={KeyRound} onSelect={show("reset")}>
            Reset password
          </MenuItem>
        )}
        <MenuSeparator />
        {isActive(user) ? (
          <MenuItem icon={Ban} onSelect={show("disable")}>
            Disable
          </MenuItem>
        ) : (
          <MenuItem icon={CircleCheck} onSelect={() => enable.mutate(user)}>
            Enable
          </MenuItem>
        )}
        <MenuItem icon={Trash2} danger onSelect={show("remove")}>
          Remove
        </MenuItem>
      </RowMenu>
    );
  }

  const columns: Column<User>[] = [
    {
      header: "Name",
      cell: ({ id, name, email }) => (
        <span className={styles.named}>
          <Avatar name={name} />
          <span>
            <bdi>{name}</bdi> {id === me.id && <span className={styles.muted}>(you) </span>}
            <small>{email}</small>
          </span>
        </span>
      ),
    },
    { header: "Role", cell: ({ role }) => ROLES[role] },
    { header: "Signs in with", cell: (user) => waysIn(user, methods) },
    {
      header: "Status",
      cell: (user) =>
        isActive(user) ? (
          "Active"
        ) : (
          <Chip tone="warn" icon={Ban}>
            Disabled
          </Chip>
        ),
    },
    { header: "Actions", kind: "actions", cell: menuOf },
  ];
  const Dialog = typeof open === "object" && DIALOGS[open.dialog];
  return (
    <>
      <SettingsSection
        title="Accounts"
        description="Everyone in the team."
        action={
          <Row>
            {methods.passwords && (
              <Button icon={Plus} onClick={() => setOpen("add")}>
                Add person
              </Button>
            )}
            <Button variant="primary" icon={Link2} onClick={() => setOpen("invite")}>
              Invite
            </Button>
          </Row>
        }
      >
        <Stack gap={12}>
          <FormError error={enable.error} />
          <Loaded query={useQuery(usersQuery)}>
            {(users) => (
              <Table
                label="People"
                columns={columns}
                items={users.filter(({ status }) => status !== "removed")}
                keyOf={({ id }) => id}
              />
            )}
          </Loaded>
        </Stack>
      </SettingsSection>
      <Invitations />
      {open === "add" && <AddDialog onClose={close} />}
      {open === "invite" && <InviteDialog methods={methods} onClose={close} />}
      {Dialog && <Dialog user={open.user} onClose={close} />}
    </>
  );
}
