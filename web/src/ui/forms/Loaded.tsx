import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { messageOf } from "@/api";
import { Banner, Button, SkeletonLines } from "@/ui";

interface LoadedProps<Data> {
  query: UseQueryResult<Data>;
  children(data: Data): ReactNode;
}

/** A part of a page that waits for its data. What has arrived stays, even if fetching it again fails. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>) {
  if (query.data !== undefined) return children(query.data);
  if (!query.isError) return <SkeletonLines />;
  const retry = (
    <Button size="small" onClick={() => query.refetch()}>
      Retry
    </Button>
  );
  return (
    <Banner tone="danger" action={retry}>
      {messageOf(query.error)}
    </Banner>
  );
}
