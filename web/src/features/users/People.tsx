import { useQuery } from "@tanstack/react-query";
import { Pencil, Plus } from "lucide-react";
import { type ComponentProps, useState } from "react";
import { api, fieldError, type Schemas } from "@/api";
import styles from "@/features/settings/settings.module.css";
import { Avatar, Button, type Column, IconButton, Select, SettingsSection, Table, TextField } from "@/ui";
import { FormDialog, Loaded, useChange, useFields } from "@/ui/forms";
import { NewPasswordField } from "./NewPasswordField";
import { usersQuery } from "./queries";

type User = Schemas["User"];

const ROLES: Record<Schemas["Role"], string> = { member: "Member", admin: "Admin" };

export function People() {
  const [open, setOpen] = useState<User | "new">();
  const close = () => setOpen(undefined);
  const columns: Column<User>[] = [
    {
      header: "Name",
      cell: ({ name, email }) => (
        <span className={styles.named}>
          <Avatar name={name} />
          <span>
            {name} <small>{email}</small>
          </span>
        </span>
      ),
    },
    { header: "Role", cell: ({ role }) => ROLES[role] },
    {
      header: "Actions",
      kind: "actions",
      cell: (user) => <IconButton icon={Pencil} label={`Edit ${user.name}`} onClick={() => setOpen(user)} />,
    },
  ];
  return (
    <SettingsSection
      title="Accounts"
      description="Everyone who can sign in."
      action={
        <Button icon={Plus} onClick={() => setOpen("new")}>
          Add person
        </Button>
      }
    >
      <Loaded query={useQuery(usersQuery)}>
        {(users) => <Table label="People" columns={columns} items={users} keyOf={({ id }) => id} />}
      </Loaded>
      {open === "new" ? <AddDialog onClose={close} /> : open && <EditDialog user={open} onClose={close} />}
    </SettingsSection>
  );
}

function RoleSelect(props: Pick<ComponentProps<"select">, "value" | "onChange">) {
  return (
    <Select label="Role" hint="Admins manage people and models." {...props}>
      {Object.entries(ROLES).map(([role, label]) => (
        <option key={role} value={role}>
          {label}
        </option>
      ))}
    </Select>
  );
}

function AddDialog({ onClose }: { onClose(): void }) {
  const { values, field } = useFields({
    name: "",
    email: "",
    password: "",
    role: "member" as Schemas["Role"],
  });
  const add = useChange(["users"], () => api.POST("/api/v1/users", { body: values }), onClose);
  return (
    <FormDialog
      title="Add a person"
      description="Stoa sends no email, so give them the password yourself. They can then change it."
      action="Add person"
      mutation={add}
      fields={["name", "email", "password"]}
      onClose={onClose}
    >
      <TextField
        label="Name"
        autoComplete="off"
        required
        error={fieldError(add.error, "name")}
        {...field("name")}
      />
      <TextField
        label="Email"
        type="email"
        autoComplete="off"
        required
        error={fieldError(add.error, "email")}
        {...field("email")}
      />
      <NewPasswordField
        label="First password"
        error={fieldError(add.error, "password")}
        {...field("password")}
      />
      <RoleSelect {...field("role")} />
    </FormDialog>
  );
}

function EditDialog({ user, onClose }: { user: User; onClose(): void }) {
  const { values, field } = useFields({ name: user.name, role: user.role });
  const save = useChange(
    ["users"],
    () => api.PATCH("/api/v1/users/{id}", { params: { path: { id: user.id } }, body: values }),
    onClose,
  );
  return (
    <FormDialog
      title="Edit person"
      description={user.email}
      action="Save"
      mutation={save}
      fields={["name"]}
      onClose={onClose}
    >
      <TextField
        label="Name"
        autoComplete="off"
        required
        error={fieldError(save.error, "name")}
        {...field("name")}
      />
      <RoleSelect {...field("role")} />
    </FormDialog>
  );
}
