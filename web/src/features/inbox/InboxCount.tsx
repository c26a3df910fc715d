import { useInfiniteQuery } from "@tanstack/react-query";
import { NavCount } from "@/shell";
import { inboxQuery } from "./queries";

export function InboxCount() {
  return <NavCount count={useInfiniteQuery(inboxQuery).data?.pages[0]?.total ?? 0} meaning="waiting" />;
}
