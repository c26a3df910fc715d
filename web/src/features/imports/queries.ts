import { infiniteQueryOptions, queryOptions } from "@tanstack/react-query";
import { api, type Schemas, unwrap } from "@/api";

export type Import = Schemas["Import"];
export type Item = Schemas["ItemReport"];

export interface ItemFilter {
  kind?: Item["kind"];
  outcome?: Item["outcome"];
  noted?: boolean;
  kept?: boolean;
}

const PAST_PAGE = 10;
const ITEMS_PAGE = 25;

export const hrefOf = (id: string) => `/import/${id}`;

export const importsQuery = infiniteQueryOptions({
  queryKey: ["imports", "list"],
  queryFn: ({ pageParam: cursor }) =>
    unwrap(api.GET("/api/v1/imports", { params: { query: { limit: PAST_PAGE, cursor } } })),
  initialPageParam: undefined as string | undefined,
  getNextPageParam: (page) => page.next_cursor ?? undefined,
});

export const importQuery = (id: string) =>
  queryOptions({
    queryKey: ["imports", id],
    queryFn: () => unwrap(api.GET("/api/v1/imports/{id}", { params: { path: { id } } })),
  });

/** Of an import that has ended. A preview, the real thing and an undo share an id, but not an end. */
export const itemsQuery = ({ id, finished_at }: Import, filter: ItemFilter) =>
  infiniteQueryOptions({
    queryKey: ["import-items", id, finished_at, filter],
    queryFn: ({ pageParam: cursor }) =>
      unwrap(
        api.GET("/api/v1/imports/{id}/items", {
          params: { path: { id }, query: { ...filter, limit: ITEMS_PAGE, cursor } },
        }),
      ),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next_cursor ?? undefined,
  });

export const start = (id: string, dry_run: boolean) =>
  unwrap(api.POST("/api/v1/imports/{id}/start", { params: { path: { id } }, body: { dry_run } }));

/** For a preview, it removes the uploaded files. */
export const undo = (id: string) =>
  unwrap(api.POST("/api/v1/imports/{id}/undo", { params: { path: { id } } }));
