import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { Download, History, Search } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { api, unwrap } from "@/api";
import { useSearchText } from "@/features/search/useSearchText";
import { asDay, asId, ChoiceFilter, DayFilter, exportUrl, useFilters } from "@/features/settings/filters";
import settings from "@/features/settings/settings.module.css";
import { useProjectChoices } from "@/features/spending/queries";
import { useMe } from "@/features/users/useMe";
import { usePersonChoices } from "@/features/users/usePersonChoices";
import { useIsPhone } from "@/lib/media";
import { useClock } from "@/lib/time";
import { LoadMore } from "@/shell/LoadMore";
import { Button, ButtonLink, Card, EmptyState, SettingsSection, SkeletonLines, Stack, TextField } from "@/ui";
import styles from "./activity.module.css";
import { CATEGORIES } from "./categories";
import { startOfDay } from "./dayBounds";
import { Entries } from "./Entries";

const PAGE_SIZE = 50;
const NO_FILTERS = { q: "", person: "", category: "", project: "", from: "", to: "" };

export default function ActivityLog() {
  const { get, set } = useFilters<keyof typeof NO_FILTERS>();
  const { timeZone } = useClock();
  const [q, from, to] = [get("q"), asDay(get("from")), asDay(get("to"))];
  const { field, setText } = useSearchText(q, (typed) => set({ q: typed }, { replace: true }));
  // Back changes the address beneath the field.
  useEffect(() => setText((text) => (text.trim() === q ? text : q)), [q, setText]);

  const filter = {
    q: q || undefined,
    actor_id: asId(get("person")),
    project_id: asId(get("project")),
    category: CATEGORIES.find(({ id }) => id === get("category"))?.id,
    since: from && startOfDay(from, timeZone),
    before: to && startOfDay(to, timeZone, 1),
  };
  const pages = useInfiniteQuery({
    queryKey: ["activity", filter],
    queryFn: ({ pageParam: cursor }) =>
      unwrap(api.GET("/api/v1/activity", { params: { query: { ...filter, limit: PAGE_SIZE, cursor } } })),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next_cursor }) => next_cursor,
    placeholderData: keepPreviousData,
    // No event tells of a new entry.
    staleTime: 0,
  });
  const entries = pages.data?.pages.flatMap(({ items }) => items);
  const clear = Object.values(filter).some(Boolean) && (
    <Button onClick={() => set(NO_FILTERS)}>Clear filters</Button>
  );

  return (
    <SettingsSection
      title="Activity log"
      description={
        useMe().role === "admin"
          ? "Who did what, and when. Nobody can change or delete an entry."
          : "What you did, what was done to your account, and what happened in projects that you own."
      }
      action={
        <ButtonLink href={exportUrl("activity", filter)} download icon={Download}>
          Export CSV
        </ButtonLink>
      }
    >
      <Stack>
        <TextField
          label="Search the log"
          hideLabel
          type="search"
          icon={Search}
          placeholder="Search the log"
          {...field}
        />
        <FoldedOnPhone
          inUse={[filter.actor_id, filter.category, filter.project_id, from, to].filter(Boolean).length}
        >
          <div className={settings.filters}>
            <ChoiceFilter
              label="Person"
              all="Everyone"
              choices={usePersonChoices()}
              value={filter.actor_id}
              onChange={(person) => set({ person })}
            />
            <ChoiceFilter
              label="Category"
              all="All"
              choices={CATEGORIES}
              value={filter.category}
              onChange={(category) => set({ category })}
            />
            <ChoiceFilter
              label="Project"
              all="Everywhere"
              choices={useProjectChoices()}
              value={filter.project_id}
              onChange={(project) => set({ project })}
            />
            <div className={styles.dates}>
              <DayFilter
                label="From"
                value={from}
                error={from && to && from > to ? "This is after the last day." : undefined}
                onChange={(day) => set({ from: day }, { replace: true })}
              />
              <DayFilter label="To" value={to} onChange={(day) => set({ to: day }, { replace: true })} />
            </div>
          </div>
        </FoldedOnPhone>
        {pages.isPending && <SkeletonLines />}
        {entries?.length === 0 && (
          <Card>
            <EmptyState
              icon={History}
              title={clear ? "No entry matches" : "Nothing has happened yet"}
              action={clear}
            />
          </Card>
        )}
        {entries && entries.length > 0 && <Entries entries={entries} />}
        <LoadMore pages={pages} />
      </Stack>
    </SettingsSection>
  );
}

/** Unfolded, the filters would fill a phone's first screen. */
function FoldedOnPhone({ inUse, children }: { inUse: number; children: ReactNode }) {
  if (!useIsPhone()) return children;
  return (
    <details className={settings.more}>
      <summary>Filters{inUse > 0 && ` (${inUse} in use)`}</summary>
      {children}
    </details>
  );
}
