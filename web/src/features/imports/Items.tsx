import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import {
  BookOpen,
  Bot,
  Boxes,
  Brain,
  CalendarClock,
  ChevronRight,
  CircleX,
  type LucideIcon,
  MessagesSquare,
  Plug,
  Puzzle,
  SquareKanban,
  TriangleAlert,
  Trophy,
} from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { messageOf } from "@/api";
import { type Memory, memoriesQuery, memoryHref } from "@/features/memory/queries";
import { formatCount, formatNumber } from "@/lib/format";
import { Banner, Button, Chip, SkeletonLines } from "@/ui";
import { type Import, type Item, type ItemFilter, itemsQuery } from "./queries";
import styles from "./Report.module.css";
import { type Counts, capitalised, describeCounts, isUnderWay, KIND_NAMES } from "./wording";

const ICONS: Record<Item["kind"], LucideIcon> = {
  conversation: MessagesSquare,
  task: SquareKanban,
  profile: Bot,
  memory: Brain,
  skill: BookOpen,
  schedule: CalendarClock,
  model: Boxes,
  mcp_server: Plug,
  achievement: Trophy,
  other: Puzzle,
};

const OUTCOMES: Record<Item["outcome"], string> = {
  imported: "New",
  updated: "Updated",
  unchanged: "Already here",
  refused: "Refused",
  attention: "Left out",
};

/** Where an item now is, if it is anywhere. */
function placeOf({ kind, id }: Item, memories: Memory[] = []): string | undefined {
  if (!id) return undefined;
  const memory = memories.find((it) => it.id === id);
  return {
    conversation: `/t/${id}`,
    task: `/t/${id}`,
    profile: `/settings/profiles?profile=${id}`,
    memory: memory && memoryHref({ owner: memory.scope.id, profile: memory.profile_id }),
    skill: `/skills/${id}`,
    schedule: `/schedules/${id}`,
    model: "/settings/models",
    mcp_server: `/settings/mcp?server=${id}`,
    achievement: "/achievements",
    other: undefined,
  }[kind];
}

/** A row of counts for each kind. Once the import has ended, it opens to the things themselves. */
export function Kinds({ of }: { of: Import }) {
  return (
    <ul className={styles.list}>
      {of.counts.map((counts) => (
        <Kind key={counts.kind} of={of} counts={counts} />
      ))}
    </ul>
  );
}

function Kind({ of, counts }: { of: Import; counts: Counts }) {
  const [isOpen, setIsOpen] = useState(false);
  const { kind, refused, attention } = counts;
  const Icon = ICONS[kind];
  const canOpen = !isUnderWay(of);
  return (
    <li>
      <button
        type="button"
        aria-expanded={isOpen}
        disabled={!canOpen}
        className={styles.kind}
        onClick={() => setIsOpen(!isOpen)}
      >
        <Icon />
        <b>{capitalised(KIND_NAMES[kind][1])}</b>{" "}
        <span className={styles.counts}>
          {describeCounts(counts)}{" "}
          {refused > 0 && (
            <Chip tone="danger" icon={CircleX}>
              {formatNumber(refused)} refused
            </Chip>
          )}{" "}
          {attention > 0 && (
            <Chip tone="warn" icon={TriangleAlert}>
              {formatCount(attention, "needs", "need")} attention
            </Chip>
          )}
        </span>
        {canOpen && <ChevronRight />}
      </button>
      {isOpen && canOpen && <Items of={of} filter={{ kind }} />}
    </li>
  );
}

export function Items({ of, filter, empty }: { of: Import; filter: ItemFilter; empty?: string }) {
  const pages = useInfiniteQuery(itemsQuery(of, filter));
  const all = pages.data?.pages.flatMap((page) => page.items) ?? [];
  // The refused have notes too, and a list of their own.
  const items = filter.noted ? all.filter(({ outcome }) => outcome !== "refused") : all;
  const hasMemories = items.some(({ kind, id }) => kind === "memory" && id);
  const memories = useQuery({ ...memoriesQuery, enabled: hasMemories }).data;
  const retry = (
    <Button size="small" onClick={() => pages.refetch()}>
      Retry
    </Button>
  );
  return (
    <div className={filter.kind ? styles.within : undefined}>
      {pages.isPending && <SkeletonLines count={2} className={styles.loading} />}
      {pages.isSuccess && all.length === 0 && <p>{empty}</p>}
      {items.length > 0 && (
        <ul className={filter.kind ? undefined : styles.list}>
          {items.map((item) => (
            <Line
              key={item.number}
              item={item}
              href={placeOf(item, memories)}
              isAmongItsKind={Boolean(filter.kind)}
            />
          ))}
        </ul>
      )}
      {pages.error && (
        <Banner tone="danger" action={retry}>
          {messageOf(pages.error)}
        </Banner>
      )}
      {/* Not on coming into view, or what lies below a long list could never be reached. */}
      {pages.hasNextPage && (
        <Button
          variant="ghost"
          busy={pages.isFetchingNextPage}
          className={styles.more}
          onClick={() => pages.fetchNextPage()}
        >
          Show more
        </Button>
      )}
    </div>
  );
}

function Line({ item, href, isAmongItsKind }: { item: Item; href?: string; isAmongItsKind: boolean }) {
  const name = item.name || item.source_id;
  const kind = item.kind === "other" ? "" : capitalised(KIND_NAMES[item.kind][0]);
  return (
    <li className={styles.item}>
      <span dir="auto">{href ? <Link href={href}>{name}</Link> : name}</span>{" "}
      <small>{isAmongItsKind ? OUTCOMES[item.outcome] : kind}</small>
      {item.note && <p>{item.note}</p>}
    </li>
  );
}
