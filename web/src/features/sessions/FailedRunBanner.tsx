import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { useRoute, useSearchParams } from "wouter";
import { ApiError } from "@/api";
import { formatCount } from "@/lib/format";
import { useStore } from "@/lib/store";
import { Banner, ButtonLink } from "@/ui";
import styles from "./Chats.module.css";
import { dismissFailures, type FailedRun, failedRuns, watchRuns } from "./failedRuns";
import { sessionQuery } from "./queries";
import { titleOf } from "./titles";

/** Says that a run of one's own has failed in a chat that is not open. The inbox says so itself. */
export function FailedRunBanner() {
  const overBoard = useSearchParams()[0].get("open");
  const openId = useRoute("/t/:id")[1]?.id ?? overBoard;
  const [isInInbox] = useRoute("/");
  const failed = useStore(failedRuns);
  useEffect(watchRuns, []);
  useEffect(() => {
    if (openId && failed.length > 0) dismissFailures(openId);
  }, [openId, failed]);

  const elsewhere = failed.filter((run) => run.session_id !== openId);
  const latest = elsewhere.at(-1);
  return latest && !isInInbox && <Failure run={latest} others={elsewhere.length - 1} />;
}

function Failure({ run, others }: { run: FailedRun; others: number }) {
  const session = useQuery(sessionQuery(run.session_id));
  const isGone = session.error instanceof ApiError && session.error.status === 404;
  useEffect(() => {
    if (isGone) dismissFailures(run.session_id);
  }, [isGone, run]);

  if (session.isPending || isGone) return null;
  const view = (
    <ButtonLink size="small" href={`/t/${run.session_id}`}>
      View
    </ButtonLink>
  );
  return (
    <Banner
      bar
      tone="danger"
      className={styles.failure}
      action={view}
      onDismiss={() => dismissFailures(run.session_id)}
    >
      <span className={styles.failed}>
        A run failed in <strong>{session.data ? titleOf(session.data) : "another chat"}</strong>
        {others > 0 && ` and ${formatCount(others, "other chat")}`}
      </span>
    </Banner>
  );
}
