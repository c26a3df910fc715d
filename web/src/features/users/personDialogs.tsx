import type { ComponentProps } from "react";
import { api, fieldError, type Schemas } from "@/api";
import { Select } from "@/ui";
import { FormDialog, useChange, useFields } from "@/ui/forms";
import { EmailField, NameField, NewPasswordField } from "./AccountFields";

type User = Schemas["User"];

export const ROLES: Record<Schemas["Role"], string> = { member: "Member", admin: "Admin" };

export function RoleSelect(props: Pick<ComponentProps<"select">, "value" | "onChange">) {
  return (
    <Select label="Role" hint="Admins manage people, models and budgets." {...props}>
      {Object.entries(ROLES).map(([role, label]) => (
        <option key={role} value={role}>
          {label}
        </option>
      ))}
    </Select>
  );
}

export function AddDialog({ onClose }: { onClose(): void }) {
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
      description="Give them the password yourself. They can then change it."
      action="Add person"
      mutation={add}
      fields={["name", "email", "password"]}
      onClose={onClose}
    >
      <NameField autoComplete="off" error={fieldError(add.error, "name")} {...field("name")} />
      <EmailField autoComplete="off" error={fieldError(add.error, "email")} {...field("email")} />
      <NewPasswordField
        label="First password"
        error={fieldError(add.error, "password")}
        {...field("password")}
      />
      <RoleSelect {...field("role")} />
    </FormDialog>
  );
}

export function EditDialog({ user, onClose }: { user: User; onClose(): void }) {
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
      <NameField autoComplete="off" error={fieldError(save.error, "name")} {...field("name")} />
      <RoleSelect {...field("role")} />
    </FormDialog>
  );
}
