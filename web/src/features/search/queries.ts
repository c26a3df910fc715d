import { infiniteQueryOptions, keepPreviousData } from "@tanstack/react-query";
import { api, type Schemas, unwrap } from "@/api";

export type Hit = Schemas["SearchHit"];

/** A chat in which something was found is not new. */
export const hitTitle = ({ title }: Hit) => title ?? "Untitled chat";

/** The matched words go after the `#`, which keeps them out of a proxy's log. */
export function hitHref({ session_id, number, parts }: Hit): string {
  if (!number) return `/t/${session_id}`;
  const words = new Set(parts.filter(({ is_match }) => is_match).map(({ text }) => text));
  const finds = [...words].map((find) => `&${new URLSearchParams({ find })}`);
  return `/t/${session_id}#m${number}${finds.join("")}`;
}

export const searchQuery = (q: string, projectId?: string) =>
  infiniteQueryOptions({
    queryKey: ["search", q, projectId],
    queryFn: ({ pageParam: cursor, signal }) =>
      unwrap(
        api.GET("/api/v1/search", {
          params: { query: { q, project_id: projectId, cursor, limit: 30 } },
          signal,
        }),
      ),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next_cursor ?? undefined,
    enabled: q !== "",
    placeholderData: q ? keepPreviousData : undefined,
    // No event says that a search would now find more, so each visit asks again.
    staleTime: 0,
    refetchOnWindowFocus: false,
  });
