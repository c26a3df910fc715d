import { Compass } from "lucide-react";
import type { ReactNode } from "react";
import { ApiError } from "@/api/errors";
import { Banner, Button, ButtonLink, EmptyState, SkeletonLines } from "@/ui";
import { Page } from "./Page";

export function LoadingPage() {
  return (
    <Page title="">
      <SkeletonLines count={5} />
    </Page>
  );
}

/** Also for what exists but is private: the two must look the same. */
export function NotFoundPage({ children }: { children?: ReactNode }) {
  return (
    <Page title="Not found" back="/">
      <EmptyState
        icon={Compass}
        title="There is nothing here"
        action={<ButtonLink href="/">Go home</ButtonLink>}
      >
        It may have been deleted, or not shared with you.
      </EmptyState>
      {children}
    </Page>
  );
}

/** For a screen whose data or code did not arrive, or that threw. Without `onRetry` it offers a reload. */
export function FailedPage({ error, onRetry }: { error: Error; onRetry?(): unknown }) {
  const isFromServer = error instanceof ApiError;
  if (isFromServer && error.status === 404) return <NotFoundPage />;
  return (
    <Page title="Something went wrong" back="/">
      <Banner
        tone="danger"
        title="This page could not be shown."
        details={isFromServer ? undefined : error.message}
        action={
          <Button size="small" onClick={() => (onRetry ? onRetry() : location.reload())}>
            {onRetry ? "Retry" : "Reload"}
          </Button>
        }
      >
        {isFromServer ? error.message : "Runs continue on the server, and your drafts are kept."}
      </Banner>
    </Page>
  );
}
