import { useState } from "react";
import { messageOf } from "@/api";
import { isLive } from "@/features/events/stream";
import { useStore } from "@/lib/store";
import { Banner, Button } from "@/ui";
import type { ChatView } from "./state/view";

/** While the connection is down its own banner speaks, and coming back fetches again. */
export function FailedFetch({
  title,
  failure,
  onRetry,
}: {
  title: string;
  failure: Error;
  onRetry(): unknown;
}) {
  if (!useStore(isLive)) return null;
  const retry = (
    <Button size="small" onClick={() => onRetry()}>
      Retry
    </Button>
  );
  return (
    <Banner tone="danger" title={title} action={retry}>
      {messageOf(failure)}
    </Banner>
  );
}

/** Screen readers are told of changes of state, and not of every word. */
export function Announcement({ view, needsAnswer }: { view: ChatView; needsAnswer: boolean }) {
  const { activeRunId, runs } = view;
  const [watched, setWatched] = useState(activeRunId);
  if (activeRunId && activeRunId !== watched) setWatched(activeRunId);
  const hasReplied = watched && runs[watched]?.status === "succeeded";
  return (
    <p aria-live="polite" className="visually-hidden">
      {needsAnswer
        ? "The agent needs an answer."
        : activeRunId
          ? "The agent has started."
          : hasReplied && "The agent has replied."}
    </p>
  );
}
