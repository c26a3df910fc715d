import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/api";
import { useMe } from "@/features/users/useMe";

/** An admin's are everyone's. Anyone else's are those that cover them. */
export function useBudgets() {
  const all = useMe().role === "admin";
  return useQuery({
    queryKey: ["budgets", { all }],
    queryFn: async () => (await unwrap(api.GET("/api/v1/budgets", { params: { query: { all } } }))).items,
    // No event tells of each model call.
    staleTime: 0,
  });
}

/** The budgets are the one list in which an admin finds the projects that they are not in. */
export function useProjectChoices(): { id: string; name: string }[] {
  const budgets = useBudgets().data ?? [];
  return budgets
    .filter(({ scope }) => scope.kind === "project")
    .map(({ scope, name }) => ({ id: scope.id, name }));
}
