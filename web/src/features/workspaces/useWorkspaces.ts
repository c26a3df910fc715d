import { useQuery } from "@tanstack/react-query";
import type { Schemas } from "@/api";
import { projectsQuery } from "@/features/projects/queries";
import { workspacesQuery } from "./queries";

type Workspace = Schemas["Workspace"];

export interface OwnedWorkspace extends Workspace {
  /** "Private", or its project's name. */
  owner: string;
  canEdit: boolean;
  canManage: boolean;
}

/** The person's workspaces, their own first, with what they may do in each. */
export function useWorkspaces() {
  const projects = useQuery(projectsQuery).data;
  const withOwner = (workspace: Workspace): OwnedWorkspace => {
    const project = projects?.find(({ id }) => id === workspace.project_id);
    const role = workspace.project_id ? (project?.role ?? "viewer") : "owner";
    const owner = workspace.project_id ? (project?.name ?? "Project") : "Private";
    return { ...workspace, owner, canEdit: role !== "viewer", canManage: role === "owner" };
  };
  // Ids grow with time, so projects come oldest first.
  const byOwner = (a: OwnedWorkspace, b: OwnedWorkspace) =>
    (a.project_id ?? "").localeCompare(b.project_id ?? "");
  return useQuery({ ...workspacesQuery, select: (all) => all.map(withOwner).sort(byOwner) });
}
