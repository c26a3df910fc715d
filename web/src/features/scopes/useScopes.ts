import { useQuery } from "@tanstack/react-query";
import type { Schemas } from "@/api";
import { projectsQuery } from "@/features/projects/queries";
import { useMe } from "@/features/users/useMe";

const TEAM_ID = "00000000-0000-0000-0000-000000000000";

/** An owner of profiles, skills, memories and MCP servers. Its `id` is a request's `scope_id`. */
export interface Scope {
  id: string;
  kind: Schemas["ScopeKind"];
  label: string;
  canWrite: boolean;
  color?: Schemas["ProjectColor"];
}

/** The scopes that this person can see: their own, their projects' once those have arrived, and the team's. */
export function useScopes(): [mine: Scope, ...others: Scope[]] {
  const me = useMe();
  const projects = useQuery(projectsQuery).data ?? [];
  return [
    { id: me.id, kind: "user", label: "Mine", canWrite: true },
    ...projects.map(
      ({ id, name, color, role }): Scope => ({
        id,
        kind: "project",
        label: name,
        color,
        canWrite: role !== "viewer",
      }),
    ),
    { id: TEAM_ID, kind: "team", label: "Team", canWrite: me.role === "admin" },
  ];
}

export const useScope = (id: string) => useScopes().find((scope) => scope.id === id);
