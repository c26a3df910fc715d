import { useInfiniteQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { ChatFilter } from "./filter";
import { sessionListQuery } from "./queries";

/** The chats that match, as far as they have been paged. `sessions` is undefined until they first arrive. */
export function useChats(filter: ChatFilter) {
  const pages = useInfiniteQuery(sessionListQuery(filter));
  // A list that turns out to fit on one page has all of its pins already.
  const isLong = Boolean(pages.data?.pages[0]?.next_cursor);
  const pins = useInfiniteQuery({ ...sessionListQuery(filter, true), enabled: pages.isPending || isLong });
  const pinPages = isLong ? pins.data?.pages : undefined;

  const sessions = useMemo(() => {
    if (!pages.data) return undefined;
    const all = [...pages.data.pages, ...(pinPages ?? [])].flatMap(({ items }) => items);
    const unique = [...new Map(all.map((session) => [session.id, session])).values()];
    return unique.filter(({ archived }) => archived === Boolean(filter.archived));
  }, [pages.data, pinPages, filter.archived]);

  // Pins that came a moment later would push the whole list down.
  const isLoading = pages.isPending || (isLong && pins.isLoading);
  return { sessions, pages, isLoading };
}
