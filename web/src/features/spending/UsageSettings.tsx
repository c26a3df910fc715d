import { useFilters } from "@/features/settings/filters";
import { useMe } from "@/features/users/useMe";
import { formatCost } from "@/lib/format";
import { Banner, Stack, Tabs } from "@/ui";
import { Budgets } from "./Budgets";
import { useBudgets } from "./queries";
import styles from "./spending.module.css";
import { UsageReport } from "./UsageReport";
import { type Budget, budgetTitle } from "./wording";

/** An admin may have dozens, and the Budgets tab marks them all. */
const MAX_WARNINGS = 3;

export default function UsageSettings() {
  const filters = useFilters<"tab">();
  const tab = filters.get("tab") === "budgets" ? "budgets" : "usage";
  const pressing = useBudgets().data?.filter(({ state }) => state !== "fine") ?? [];
  return (
    <Tabs
      label="Usage and budgets"
      className={styles.tabs}
      tabs={[
        { value: "usage", label: "Usage" },
        { value: "budgets", label: "Budgets", count: pressing.length || undefined },
      ]}
      value={tab}
      onChange={(chosen) => filters.set({ tab: chosen === "usage" ? "" : chosen })}
    >
      {tab === "budgets" ? (
        <Budgets />
      ) : (
        <Stack gap={24}>
          {pressing.length > 0 && (
            <Stack gap={8}>
              {pressing.slice(0, MAX_WARNINGS).map((budget) => (
                <Warning key={budget.scope.id} budget={budget} />
              ))}
            </Stack>
          )}
          <UsageReport />
        </Stack>
      )}
    </Tabs>
  );
}

function Warning({ budget }: { budget: Budget }) {
  const title = budgetTitle(budget, useMe().id);
  const figures = `${formatCost(budget.spent)} of ${formatCost(budget.monthly_limit ?? 0)}`;
  if (budget.state === "warning")
    return (
      <Banner tone="warn">
        {title} is nearly used up: {figures}.
      </Banner>
    );
  return (
    <Banner tone="danger">
      {title} is used up: {figures}. Model calls stop until next month, or until{" "}
      {budget.set_by_admin ? "an admin" : "one of its owners"} raises it.
    </Banner>
  );
}
