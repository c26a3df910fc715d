import { useQuery } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { allPages, api, type Schemas } from "@/api";
import styles from "@/features/settings/settings.module.css";
import { useProjectChoices } from "@/features/spending/queries";
import { type Column, confirm, IconButton, SettingsSection, Stack, Table, Time } from "@/ui";
import { FormError, Loaded, useChange } from "@/ui/forms";
import { ROLES } from "./personDialogs";
import { usersQuery } from "./queries";

type Invitation = Schemas["Invitation"];

const whom = ({ email }: Invitation) => email ?? "anyone with the link";

export function Invitations() {
  const invitations = useQuery({
    // Accepting one adds a person, and that is the event which comes.
    queryKey: ["users", "invitations"],
    queryFn: () => allPages((query) => api.GET("/api/v1/invitations", { params: { query } })),
    staleTime: 0,
  });
  const users = useQuery(usersQuery).data;
  const projects = useProjectChoices();
  const revoke = useChange(["users"], (id: string) =>
    api.DELETE("/api/v1/invitations/{id}", { params: { path: { id } } }),
  );

  async function askToRevoke(invitation: Invitation) {
    const message = `The link for ${whom(invitation)} stops working.`;
    if (await confirm({ title: "Revoke this invitation?", message, action: "Revoke", danger: true }))
      revoke.mutate(invitation.id);
  }

  const columns: Column<Invitation>[] = [
    {
      header: "For",
      cell: ({ email, created_by }) => (
        <span className={styles.named}>
          <span>
            {email ?? "Anyone with the link"}{" "}
            <small>From {users?.find(({ id }) => id === created_by)?.name ?? "an admin"}</small>
          </span>
        </span>
      ),
    },
    { header: "Role", cell: ({ role }) => ROLES[role] },
    {
      header: "Project",
      cell: ({ project_id, project_role }) =>
        project_id
          ? `${projects.find(({ id }) => id === project_id)?.name ?? "A project"}, as ${project_role}`
          : "None",
    },
    { header: "Expires", cell: ({ expires_at }) => <Time value={expires_at} format="date" /> },
    {
      header: "Actions",
      kind: "actions",
      cell: (it) => (
        <IconButton
          icon={Trash2}
          label={`Revoke the invitation for ${whom(it)}`}
          onClick={() => askToRevoke(it)}
        />
      ),
    },
  ];
  const isEmpty = invitations.data?.length === 0;
  return (
    <SettingsSection
      title="Invitations"
      description={isEmpty ? "None is waiting." : "Links that nobody has used yet."}
    >
      <Stack gap={12}>
        <FormError error={revoke.error} />
        <Loaded query={invitations}>
          {(items) =>
            isEmpty || <Table label="Invitations" columns={columns} items={items} keyOf={({ id }) => id} />
          }
        </Loaded>
      </Stack>
    </SettingsSection>
  );
}
