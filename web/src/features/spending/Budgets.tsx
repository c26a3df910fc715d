import { useQuery } from "@tanstack/react-query";
import { CircleAlert, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { api, fieldError, type Schemas } from "@/api";
import { projectsQuery } from "@/features/projects/queries";
import settings from "@/features/settings/settings.module.css";
import { useMe } from "@/features/users/useMe";
import { formatCost } from "@/lib/format";
import { Button, Chip, Progress, Row, SettingsSection, Stack, TextField } from "@/ui";
import { FormDialog, Loaded, useChange, useFields } from "@/ui/forms";
import { describeCost, describeUnpriced } from "./amounts";
import { useBudgets } from "./queries";
import styles from "./spending.module.css";
import { type Budget, budgetName, budgetTitle } from "./wording";

const KINDS: [kind: Schemas["ScopeKind"], title: string, covers: string][] = [
  ["team", "Team", "All that anyone spends."],
  ["project", "Projects", "All that is spent in a project, by anyone."],
  ["user", "People", "All that a person sends, in projects too."],
];

export function Budgets() {
  const isAdmin = useMe().role === "admin";
  const projects = useQuery(projectsQuery).data;
  const [open, setOpen] = useState<Budget>();
  const owns = ({ scope }: Budget) => projects?.some(({ id, role }) => id === scope.id && role === "owner");
  const maySet = (budget: Budget) => isAdmin || (owns(budget) && !budget.set_by_admin);
  return (
    <Stack gap={24}>
      <p className={settings.muted}>
        A budget warns at 80%, and at 100% it stops the next model call. It starts anew each month, in UTC.
        Calls with no price count toward none.
      </p>
      <div>
        <Loaded query={useBudgets()}>
          {(all) =>
            KINDS.map(([kind, title, covers]) => {
              const budgets = all.filter(({ scope }) => scope.kind === kind);
              if (budgets.length === 0) return null;
              return (
                <SettingsSection
                  key={kind}
                  title={kind === "user" && !isAdmin ? "You" : title}
                  description={covers}
                >
                  <ul className={styles.budgets}>
                    {budgets.map((budget) => (
                      <BudgetRow
                        key={budget.scope.id}
                        budget={budget}
                        onSet={maySet(budget) ? () => setOpen(budget) : undefined}
                      />
                    ))}
                  </ul>
                </SettingsSection>
              );
            })
          }
        </Loaded>
      </div>
      {open && <BudgetDialog budget={open} onClose={() => setOpen(undefined)} />}
    </Stack>
  );
}

function describeSpent({ spent, unpriced_calls }: Budget): string {
  return describeCost({ cost: spent || null, unpriced_calls });
}

function BudgetRow({ budget, onSet }: { budget: Budget; onSet?(): void }) {
  const { monthly_limit: limit, spent, unpriced_calls: unpriced, state } = budget;
  const name = budgetName(budget);
  const action = limit == null ? "Set budget" : "Change";
  const facts = [
    limit == null
      ? `${describeSpent(budget)} this month`
      : `${formatCost(spent)} of ${formatCost(limit)} this month`,
    limit == null && "No budget",
    limit != null && unpriced > 0 && describeUnpriced(unpriced),
    budget.set_by_admin && budget.scope.kind === "project" && "Set by an admin",
  ];
  return (
    <li className={styles.budget} data-state={state}>
      <div>
        <Row>
          <strong dir="auto">{name}</strong>
          {state === "warning" && (
            <Chip tone="warn" icon={TriangleAlert}>
              Nearly used up
            </Chip>
          )}
          {state === "reached" && (
            <Chip tone="danger" icon={CircleAlert}>
              Used up
            </Chip>
          )}
        </Row>
        <p className={settings.muted}>{facts.filter(Boolean).join(" · ")}</p>
      </div>
      {onSet && (
        <Button aria-label={`${action}: ${name}`} onClick={onSet}>
          {action}
        </Button>
      )}
      {limit != null && (
        <Progress label={`Budget used: ${name}`} value={limit > 0 ? Math.min(1, spent / limit) : 1} />
      )}
    </li>
  );
}

function BudgetDialog({ budget, onClose }: { budget: Budget; onClose(): void }) {
  const me = useMe();
  const { values, field } = useFields({ limit: String(budget.monthly_limit ?? "") });
  const save = useChange(
    ["budgets", "inbox"],
    () =>
      api.PUT("/api/v1/budgets/{scope_id}", {
        params: { path: { scope_id: budget.scope.id } },
        body: { monthly_limit: values.limit === "" ? null : Number(values.limit) },
      }),
    onClose,
  );
  const locks = me.role === "admin" && budget.scope.kind === "project";
  return (
    <FormDialog
      title={budgetTitle(budget, me.id)}
      description={`Spent this month: ${describeSpent(budget)}.${locks ? " Once you set it, only an admin can change it." : ""}`}
      action="Save"
      mutation={save}
      fields={["monthly_limit"]}
      onClose={onClose}
    >
      <TextField
        label="US dollars a month"
        type="number"
        inputMode="decimal"
        min={0}
        step="any"
        hint="Leave it empty for no budget. 0 stops all model calls."
        error={fieldError(save.error, "monthly_limit")}
        {...field("limit")}
      />
    </FormDialog>
  );
}
