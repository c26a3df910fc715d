import { useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { api, type Schemas, unwrap } from "@/api";
import { useStore } from "@/lib/store";
import { pendingMoves } from "../pending";
import type { TaskStatus } from "../queries";
import { withMoves } from "./arrange";

export type Column = Schemas["BoardColumn"];

interface BoardFilter {
  project_id?: string;
  owner_id?: string;
}

const PAGE = 30;
const MAX_PAGE = 200;

async function extend(column: Column, filter: BoardFilter, wanted: number): Promise<Column> {
  let { items, next_cursor: cursor } = column;
  while (cursor && items.length < wanted) {
    const limit = Math.min(MAX_PAGE, wanted - items.length);
    const query = { ...filter, status: column.status, cursor, limit };
    const page = await unwrap(api.GET("/api/v1/tasks", { params: { query } }));
    [items, cursor] = [[...items, ...page.items], page.next_cursor];
  }
  return { ...column, items, next_cursor: cursor };
}

/** The four columns, each as long as it has been scrolled, with this person's moves shown at once. */
export function useBoard(filter: BoardFilter) {
  const [lengths, setLengths] = useState<Partial<Record<TaskStatus, number>>>({});
  const query = useQuery({
    queryKey: ["board", filter, lengths],
    async queryFn() {
      const board = await unwrap(api.GET("/api/v1/board", { params: { query: { ...filter, limit: PAGE } } }));
      return Promise.all(board.columns.map((column) => extend(column, filter, lengths[column.status] ?? 0)));
    },
  });
  // Longer columns are another query, and the cards stay while that is fetched, or if it fails.
  const [kept, setKept] = useState(query.data);
  if (query.data && query.data !== kept) setKept(query.data);
  const moves = useStore(pendingMoves);
  return {
    columns: useMemo(() => kept && withMoves(kept, moves), [kept, moves]),
    query,
    showMore: ({ status, items }: Column) => setLengths({ ...lengths, [status]: items.length + PAGE }),
  };
}
