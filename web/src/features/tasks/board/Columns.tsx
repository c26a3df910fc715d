import { SquareKanban } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { messageOf } from "@/api";
import { useIsPhone, useIsWide } from "@/lib/media";
import { LoadMore } from "@/shell";
import { Banner, Button, EmptyState, SkeletonLines, Tabs } from "@/ui";
import type { Task } from "../queries";
import { STATUS, STATUSES } from "../statuses";
import { useBoardAddress } from "./address";
import styles from "./Board.module.css";
import { ColumnView } from "./ColumnView";
import { type Column, useBoard } from "./useBoard";
import { useBoardKeys } from "./useBoardKeys";

/** The four columns side by side, or on a phone one of them under a switch. */
export function Columns({ emptyAction }: { emptyAction: ReactNode }) {
  const { filter, open, column: chosen, hrefWith, change } = useBoardAddress();
  const { columns, query, showMore } = useBoard(filter);
  const [isPhone, isWide] = [useIsPhone(), useIsWide()];
  const board = useRef<HTMLDivElement>(null);
  const find = (id: string) => columns?.flatMap(({ items }) => items).find((task) => task.id === id);
  useBoardKeys(board, find);

  const hrefOf = ({ id, status }: Task) =>
    hrefWith({ open: id, panel: isWide && status === "in_review" ? "changes" : undefined });
  const view = (column: Column) => (
    <ColumnView key={column.status} isCovered={Boolean(open)} {...{ column, find, hrefOf }}>
      <LoadMore
        pages={{
          hasNextPage: Boolean(column.next_cursor),
          isFetching: query.isFetching || query.isError,
          isFetchingNextPage: query.isPending,
          isFetchNextPageError: false,
          error: null,
          fetchNextPage: () => showMore(column),
          refetch: query.refetch,
        }}
      />
    </ColumnView>
  );
  const retry = (
    <Button size="small" onClick={() => query.refetch()}>
      Retry
    </Button>
  );
  const isEmpty = columns?.every(({ total }) => total === 0);
  return (
    <div ref={board} className={styles.board}>
      {query.isError && (
        <Banner tone="danger" action={retry} className={styles.failure}>
          The board could not be fetched. {messageOf(query.error)}
        </Banner>
      )}
      {!columns ? (
        !query.isError && <Loading count={isPhone ? 1 : STATUSES.length} />
      ) : isEmpty ? (
        <EmptyState icon={SquareKanban} title="No tasks here" action={emptyAction}>
          Hand work to an agent, and review what it changed.
        </EmptyState>
      ) : isPhone ? (
        <Tabs
          label="Column"
          tabs={columns.map(({ status, total }) => ({
            value: status,
            label: STATUS[status].name,
            count: total,
          }))}
          value={chosen}
          onChange={(column) => change({ column }, { replace: true })}
          className={styles.switch}
        >
          {columns.filter(({ status }) => status === chosen).map(view)}
        </Tabs>
      ) : (
        <div className={styles.columns}>{columns.map(view)}</div>
      )}
    </div>
  );
}

function Loading({ count }: { count: number }) {
  return (
    <div className={styles.columns}>
      {STATUSES.slice(0, count).map((status) => (
        <SkeletonLines key={status} count={4} className={styles.loading} />
      ))}
    </div>
  );
}
