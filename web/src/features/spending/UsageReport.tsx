import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChartColumn, Download } from "lucide-react";
import { api, type Schemas, unwrap } from "@/api";
import { asDay, asId, ChoiceFilter, DayFilter, exportUrl, useFilters } from "@/features/settings/filters";
import settings from "@/features/settings/settings.module.css";
import { useMe } from "@/features/users/useMe";
import { usePersonChoices } from "@/features/users/usePersonChoices";
import { formatCost, formatTokens } from "@/lib/format";
import { useClock } from "@/lib/time";
import { Button, ButtonLink, Card, EmptyState, Segmented, SettingsSection, Stack } from "@/ui";
import { Loaded } from "@/ui/forms";
import { describeUnpriced, type Measure, type Spent } from "./amounts";
import { Breakdown } from "./Breakdown";
import { DayChart } from "./DayChart";
import { dayOf, daysApart, MAX_DAYS_APART, monthStart, periods } from "./days";
import { useProjectChoices } from "./queries";
import styles from "./spending.module.css";

const MEASURES = [
  { value: "cost", label: "Cost" },
  { value: "tokens", label: "Tokens" },
] as const;

const useUsageFilters = () => useFilters<"period" | "from" | "to" | "person" | "project" | "show">();

export function UsageReport() {
  const { get, set } = useUsageFilters();
  const today = dayOf(useClock().now);
  const [thisMonth, ...otherPeriods] = periods(today);
  const isCustom = Boolean(get("from") || get("to"));
  const period = otherPeriods.find(({ id }) => id === get("period")) ?? thisMonth;
  const to = isCustom ? (asDay(get("to")) ?? today) : period.to;
  const from = isCustom ? (asDay(get("from")) ?? monthStart(to)) : period.from;
  const apart = daysApart({ from, to });
  const rangeError =
    apart < 0
      ? "This is after the last day."
      : apart > MAX_DAYS_APART
        ? "A range can span a year at most."
        : undefined;

  const query = { from, to, user_id: asId(get("person")), project_id: asId(get("project")) };
  const report = useQuery({
    queryKey: ["usage", query],
    queryFn: () => unwrap(api.GET("/api/v1/usage", { params: { query } })),
    enabled: !rangeError,
    placeholderData: keepPreviousData,
    // No event tells of each model call.
    staleTime: 0,
  });
  const choosePeriod = (id: string) =>
    set(id === "custom" ? { period: "", from, to } : { period: id, from: "", to: "" });
  const setDays = (days: { from?: string; to?: string }) => set({ from, to, ...days }, { replace: true });
  const clear = (query.user_id || query.project_id) && (
    <Button onClick={() => set({ person: "", project: "" })}>Clear filters</Button>
  );

  return (
    <div>
      <SettingsSection
        title="Cost and tokens"
        description={`${useMe().role === "admin" ? "Everyone's" : "Your own, and all in your projects"}. Days are those of UTC.`}
        action={
          !rangeError && (
            <ButtonLink href={exportUrl("usage", query)} download icon={Download}>
              Export CSV
            </ButtonLink>
          )
        }
      >
        <Stack>
          <div className={settings.filters}>
            <ChoiceFilter
              label="Period"
              all={thisMonth.name}
              choices={[...otherPeriods, { id: "custom", name: "Choose days" }]}
              value={isCustom ? "custom" : period.id}
              onChange={choosePeriod}
            />
            {isCustom && (
              <DayFilter
                label="From"
                value={from}
                error={rangeError}
                onChange={(day) => day && setDays({ from: day })}
              />
            )}
            {isCustom && <DayFilter label="To" value={to} onChange={(day) => day && setDays({ to: day })} />}
            <ChoiceFilter
              label="Person"
              all="Everyone"
              choices={usePersonChoices()}
              value={query.user_id}
              onChange={(person) => set({ person })}
            />
            <ChoiceFilter
              label="Project"
              all="Everywhere"
              choices={useProjectChoices()}
              value={query.project_id}
              onChange={(project) => set({ project })}
            />
          </div>
          {!rangeError && (
            <Loaded query={report}>
              {({ total }) =>
                total.calls > 0 ? (
                  <Totals total={total} />
                ) : (
                  <Card>
                    <EmptyState icon={ChartColumn} title="Nothing was used in these days" action={clear} />
                  </Card>
                )
              }
            </Loaded>
          )}
        </Stack>
      </SettingsSection>
      {!rangeError && report.data && report.data.total.calls > 0 && <Details report={report.data} />}
    </div>
  );
}

function Totals({ total }: { total: Spent }) {
  const {
    cost,
    calls,
    unpriced_calls: unpriced,
    input_tokens,
    output_tokens,
    cache_read_tokens: cached,
  } = total;
  const facts = [
    [
      cost != null && unpriced > 0 ? "Known cost" : "Cost",
      cost == null ? "Unknown" : formatCost(cost),
      unpriced > 0 && describeUnpriced(unpriced),
    ],
    ["Model calls", calls.toLocaleString("en")],
    ["Tokens in", formatTokens(input_tokens), cached > 0 && `${formatTokens(cached)} from the cache`],
    ["Tokens out", formatTokens(output_tokens)],
  ] as const;
  return (
    <Card>
      <dl className={styles.totals}>
        {facts.map(([name, value, note]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd className={styles.figure}>{value}</dd>
            {note && <dd className={settings.note}>{note}</dd>}
          </div>
        ))}
      </dl>
    </Card>
  );
}

function Details({ report }: { report: Schemas["UsageReport"] }) {
  const { get, set } = useUsageFilters();
  // Where no price is known, or all is free, a chart of costs would be empty.
  const usual: Measure = report.total.cost ? "cost" : "tokens";
  const measure = MEASURES.find(({ value }) => value === get("show"))?.value ?? usual;
  const breakdowns = { Person: report.by_user, Project: report.by_project, Model: report.by_model };
  return (
    <>
      <SettingsSection
        title="By day"
        action={
          <Segmented
            label="Show"
            options={MEASURES}
            value={measure}
            onChange={(show) => set({ show }, { replace: true })}
          />
        }
      >
        <DayChart report={report} measure={measure} />
      </SettingsSection>
      {Object.entries(breakdowns).map(([subject, groups]) => (
        <SettingsSection key={subject} title={`By ${subject.toLowerCase()}`}>
          <Breakdown subject={subject} groups={groups} measure={measure} />
        </SettingsSection>
      ))}
    </>
  );
}
