import { useEffect, useRef } from "react";
import { messageOf } from "@/api/errors";
import { Banner, Button } from "@/ui";
import styles from "./LoadMore.module.css";

/** What an infinite query knows about its end. */
interface Pages {
  hasNextPage: boolean;
  isFetching: boolean;
  isFetchingNextPage: boolean;
  isFetchNextPageError: boolean;
  error: Error | null;
  fetchNextPage(): unknown;
  refetch(): unknown;
}

/** The foot of a paged list. It fetches the next page on coming into view, and says so if a fetch has failed. */
export function LoadMore({ pages }: { pages: Pages }) {
  const { hasNextPage, isFetching, error, fetchNextPage } = pages;
  const button = useRef<HTMLButtonElement>(null);

  useEffect(() => {
    if (!hasNextPage || isFetching || error || !button.current) return;
    const observer = new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && fetchNextPage());
    observer.observe(button.current);
    return () => observer.disconnect();
  }, [hasNextPage, isFetching, error, fetchNextPage]);

  if (error) {
    const retry = (
      <Button size="small" onClick={() => (pages.isFetchNextPageError ? fetchNextPage() : pages.refetch())}>
        Retry
      </Button>
    );
    return (
      <Banner tone="danger" action={retry} className={styles.failure}>
        {messageOf(error)}
      </Banner>
    );
  }
  if (!hasNextPage) return null;
  return (
    <Button
      ref={button}
      variant="ghost"
      busy={pages.isFetchingNextPage}
      className={styles.more}
      onClick={() => fetchNextPage()}
    >
      Show more
    </Button>
  );
}
