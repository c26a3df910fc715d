import { useQuery } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import { api, type Schemas, unwrap } from "@/api";
import { budgetTitle } from "@/features/spending/wording";
import { useMe } from "@/features/users/useMe";
import { formatCost } from "@/lib/format";
import { Banner } from "@/ui";

/** The tightest of the budgets that a message here would be charged to, once it is nearly used up. */
export function BudgetNotice({ session }: { session: Schemas["Session"] }) {
  const me = useMe();
  const { data, refetch } = useQuery({
    queryKey: ["budgets", "mine"],
    queryFn: () => unwrap(api.GET("/api/v1/budgets")),
  });
  const covering = (data?.items ?? []).filter(
    ({ scope, monthly_limit }) =>
      monthly_limit !== null && (scope.kind !== "project" || scope.id === session.project_id),
  );
  // No event tells of spending, so it is asked for on opening a chat and around each run.
  const check = useEffectEvent(() => covering.length > 0 && refetch());
  // biome-ignore lint/correctness/useExhaustiveDependencies: a run's start and end change it
  useEffect(() => void check(), [session.updated_at]);

  const [dismissedId, setDismissedId] = useState<string>();
  const reached = covering.findLast(({ state }) => state === "reached");
  const budget = reached ?? covering.findLast(({ state }) => state === "warning");
  if (!budget || (!reached && budget.scope.id === dismissedId)) return null;
  const figures = `${formatCost(budget.spent)} of ${formatCost(budget.monthly_limit ?? 0)} this month`;
  return (
    <Banner tone="warn" onDismiss={reached ? undefined : () => setDismissedId(budget.scope.id)}>
      {budgetTitle(budget, me.id)} is {reached ? "used up" : "nearly used up"}: {figures}.
      {reached && ` The agent cannot work until ${budget.set_by_admin ? "an admin" : "an owner"} raises it.`}
    </Banner>
  );
}
