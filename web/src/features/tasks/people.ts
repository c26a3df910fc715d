import { useQuery } from "@tanstack/react-query";
import { membersQuery } from "@/features/projects/queries";
import { canWriteIn, useProject } from "@/features/projects/useProject";
import { usersQuery } from "@/features/users/queries";
import type { Task } from "./queries";

export function useCanMove(task: Task): boolean {
  const project = useProject(task.project_id);
  return !task.project_id || canWriteIn(project);
}

/** Empty until the team has been fetched. */
export function useNames(): (id: string) => string {
  const users = useQuery(usersQuery).data;
  return (id) => (users ? (users.find((user) => user.id === id)?.name ?? "A former member") : "");
}

/** Who may own or review a project's tasks. */
export function useEditors(projectId: string | null | undefined) {
  const members = useQuery({ ...membersQuery(projectId ?? ""), enabled: Boolean(projectId) }).data;
  return members?.filter(({ role, status }) => role !== "viewer" && status === "active") ?? [];
}
