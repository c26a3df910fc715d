import type { Schemas } from "@/api";

export type Budget = Schemas["Budget"];

export const budgetName = ({ scope, name }: Budget) => (scope.kind === "team" ? "The whole team" : name);

export function budgetTitle({ scope, name }: Budget, myId: string): string {
  if (scope.kind === "team") return "The team's budget";
  return scope.id === myId ? "Your budget" : `The budget of ${name}`;
}
