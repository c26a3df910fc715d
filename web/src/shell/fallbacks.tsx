import { Compass } from "lucide-react";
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
export function NotFoundPage() {
  return (
    <Page title="Not found" back="/">
      <EmptyState
        icon={Compass}
        title="There is nothing here"
        action={<ButtonLink href="/">Go home</ButtonLink>}
      >
        It may have been deleted, or not shared with you.
      </EmptyState>
    </Page>
  );
}

export function FailedPage({ error }: { error: Error }) {
  return (
    <Page title="Something went wrong" back="/">
      <Banner
        tone="danger"
        title="This page could not be shown."
        details={error.message}
        action={
          <Button size="small" onClick={() => location.reload()}>
            Reload
          </Button>
        }
      >
        Runs continue on the server, and your drafts are kept.
      </Banner>
    </Page>
  );
}
