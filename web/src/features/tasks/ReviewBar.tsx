import { Check } from "lucide-react";
import { type KeyboardEvent, useRef } from "react";
import { useLocation } from "wouter";
import { api, messageOf, unwrap } from "@/api";
import { useReviewDraft } from "@/features/changes/draft";
import { useMe } from "@/features/users/useMe";
import { cx } from "@/lib/cx";
import { formatCount } from "@/lib/format";
import { hasMod } from "@/lib/keyboard";
import { isSingleKey } from "@/lib/singleKeys";
import { useSingleKey } from "@/lib/useKeyDown";
import { Banner, Button, confirm } from "@/ui";
import { useAccept } from "./accept";
import { useBoardAddress } from "./board/address";
import { askForChanges } from "./moves";
import { useNames } from "./people";
import type { Task } from "./queries";
import { reviewerOf } from "./statuses";
import styles from "./tasks.module.css";

/** Opens the review that has waited longest for this person. With none left, a chat over the board closes. */
function useNextReview() {
  const me = useMe();
  const [, navigate] = useLocation();
  const { filter, open, change } = useBoardAddress();
  return async (accepted: { id: string }) => {
    const query = { ...filter, status: "in_review" as const, limit: 200 };
    // The task is accepted, whether or not another can be found.
    const page = await unwrap(api.GET("/api/v1/tasks", { params: { query } })).catch(() => undefined);
    const next = page?.items.find((task) => task.id !== accepted.id && reviewerOf(task) === me.id);
    const hasGoneElsewhere = !location.href.includes(accepted.id);
    if (hasGoneElsewhere) return;
    if (open) change(next ? { open: next.id, panel: "changes" } : {});
    else if (next) navigate(`/t/${next.id}?panel=changes`);
  };
}

/** Accept and Request changes, for a task that is in review. */
export function ReviewBar({ task, className }: { task: Task; className?: string }) {
  const me = useMe();
  const nameOf = useNames();
  const { comments, clear } = useReviewDraft(task.id);
  const openNext = useNextReview();
  const accept = useAccept((accepted) => {
    clear();
    return openNext(accepted);
  });
  const bar = useRef<HTMLFieldSetElement>(null);
  useSingleKey("a", () => bar.current?.focus());

  async function onAccept() {
    const question = {
      title: "Accept without sending your comments?",
      message: `${formatCount(comments.length, "line comment")} will be discarded.`,
      action: "Accept",
    };
    if (!accept.isPending && (comments.length === 0 || (await confirm(question)))) accept.mutate(task);
  }
  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Enter" && hasMod(event)) void onAccept();
    else if (event.key === "r" && isSingleKey(event.nativeEvent)) void askForChanges(task);
    else return;
    event.preventDefault();
  }

  const reviewer = reviewerOf(task) === me.id ? "your review" : `review by ${nameOf(reviewerOf(task))}`;
  return (
    <fieldset
      ref={bar}
      aria-label="Review"
      tabIndex={-1}
      className={cx(styles.bar, className)}
      onKeyDown={onKeyDown}
    >
      {accept.error && (
        <Banner tone="danger" className={styles.failure} onDismiss={accept.reset}>
          It was not accepted. {messageOf(accept.error)}
        </Banner>
      )}
      <p className={cx(comments.length === 0 && styles.optional)}>
        {comments.length > 0
          ? `${formatCount(comments.length, "comment")} not sent yet`
          : `Ready for ${reviewer}`}
      </p>
      <div className={styles.buttons}>
        <Button onClick={() => askForChanges(task)}>Request changes</Button>
        <Button variant="primary" icon={Check} busy={accept.isPending} onClick={onAccept}>
          Accept
        </Button>
      </div>
    </fieldset>
  );
}
