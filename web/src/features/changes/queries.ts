import { infiniteQueryOptions, queryOptions } from "@tanstack/react-query";
import { api, type Schemas, unwrap } from "@/api";

export type ChangedFile = Schemas["ChangedFile"];

/** With neither, all of a chat's changes. */
export interface Selection {
  run_id?: string;
  this_round?: boolean;
}

const PAGE = 25;

const fetchChanges = (id: string, query: Selection & { path?: string; cursor?: string }) =>
  unwrap(
    api.GET("/api/v1/sessions/{id}/changes", { params: { path: { id }, query: { ...query, limit: PAGE } } }),
  );

export const changesQuery = (id: string, selection: Selection, reviewedRun: string | null) =>
  infiniteQueryOptions({
    queryKey: ["changes", id, "list", selection, reviewedRun],
    queryFn: ({ pageParam: cursor }) => fetchChanges(id, { ...selection, cursor }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next_cursor ?? undefined,
  });

/** For a diff that its page had no room for. */
export const fileQuery = (id: string, selection: Selection, { path, run_ids }: ChangedFile) =>
  queryOptions({
    queryKey: ["changes", id, "file", selection, path, run_ids],
    async queryFn() {
      const { items } = await fetchChanges(id, { ...selection, path });
      return items.find((file) => file.run_ids[0] === run_ids[0]) ?? null;
    },
  });

/** The first thing that a chat was asked. */
export const openingQuery = (id: string) =>
  queryOptions({
    queryKey: ["changes", id, "opening"],
    async queryFn() {
      const params = { path: { id }, query: { around: 1, limit: 10 } };
      const { items } = await unwrap(api.GET("/api/v1/sessions/{id}/messages", { params }));
      return items.find(({ role }) => role === "user")?.text ?? null;
    },
  });
