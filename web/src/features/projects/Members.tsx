import { useMutation, useQuery } from "@tanstack/react-query";
import { UserPlus, X } from "lucide-react";
import { api, messageOf, queryClient, type Schemas } from "@/api";
import { isActive, meQuery, usersQuery } from "@/features/users/queries";
import { Avatar, Banner, Button, confirm, IconButton, Picker, Select, SkeletonLines, Stack } from "@/ui";
import styles from "./Projects.module.css";
import { membersQuery } from "./queries";
import { type ProjectRole, ROLE_NAMES } from "./roles";
import type { Project } from "./useProject";

type Member = Schemas["Member"];

export function Members({ project }: { project: Project }) {
  const isOwner = project.role === "owner";
  const myId = useQuery(meQuery).data?.id;
  const members = useQuery(membersQuery(project.id));
  const team = useQuery({ ...usersQuery, enabled: isOwner }).data ?? [];
  const change = useMutation({
    mutationFn({ userId, role }: { userId: string; role: ProjectRole | null }): Promise<unknown> {
      const params = { path: { id: project.id, user_id: userId } };
      return role
        ? api.PUT("/api/v1/projects/{id}/members/{user_id}", { params, body: { role } })
        : api.DELETE("/api/v1/projects/{id}/members/{user_id}", { params });
    },
    onSuccess: () => queryClient.invalidateQueries({ queryKey: ["projects"] }),
  });

  async function setRole({ user_id: userId }: Member, role: ProjectRole) {
    const question = {
      title: "Stop being an owner?",
      message: "Only another owner can make you one again.",
      action: "Change my role",
    };
    if (userId !== myId || (await confirm(question))) change.mutate({ userId, role });
  }

  async function remove({ user_id: userId, name }: Member) {
    const message =
      "They lose access to this project's chats, tasks and files at once, and their runs in it stop. What they wrote stays. You become the owner of their open tasks, and they no longer review any.";
    if (await confirm({ title: `Remove ${name}?`, message, action: "Remove", danger: true })) {
      change.mutate({ userId, role: null });
    }
  }

  if (members.isPending) return <SkeletonLines />;
  const error = change.error ?? members.error;
  const asked = change.isPending ? change.variables : undefined;
  const outsiders = team
    .filter(isActive)
    .filter(({ id }) => !members.data?.some(({ user_id }) => user_id === id));

  return (
    <Stack gap={12}>
      <div className={styles.intro}>
        <p>
          Viewers read its chats, tasks and files. Editors also chat, approve and review. Owners also manage
          the project and its budget.
        </p>
        {isOwner && (
          <Picker
            label="Add a member"
            searchLabel="Search people"
            placement="bottom-end"
            trigger={<Button icon={UserPlus}>Add member</Button>}
            options={outsiders.map(({ id, name, email }) => ({
              value: id,
              label: name,
              description: email,
              leading: <Avatar name={name} />,
            }))}
            value={null}
            onChange={(userId) => change.mutate({ userId, role: "editor" })}
          />
        )}
      </div>
      {error && <Banner tone="danger">{messageOf(error)}</Banner>}
      <ul aria-label="Members" className={styles.card}>
        {members.data?.map((member) => (
          <li key={member.user_id} className={styles.member}>
            <Avatar name={member.name} />
            <div className={styles.person}>
              <p className="truncate">
                {member.name}
                {member.user_id === myId && <span className={styles.muted}> (you)</span>}
                {!isActive(member) && <span className={styles.muted}> (disabled)</span>}
              </p>
              <p className={`truncate ${styles.detail}`}>{member.email}</p>
            </div>
            {isOwner ? (
              <div className={styles.controls}>
                <Select
                  label={`Role of ${member.name}`}
                  hideLabel
                  value={(asked?.userId === member.user_id && asked.role) || member.role}
                  onChange={(event) => setRole(member, event.target.value as ProjectRole)}
                >
                  {Object.entries(ROLE_NAMES).map(([role, name]) => (
                    <option key={role} value={role}>
                      {name}
                    </option>
                  ))}
                </Select>
                {member.user_id !== myId && (
                  <IconButton icon={X} label={`Remove ${member.name}`} onClick={() => remove(member)} />
                )}
              </div>
            ) : (
              <span className={styles.muted}>{ROLE_NAMES[member.role]}</span>
            )}
          </li>
        ))}
      </ul>
    </Stack>
  );
}
