import { useQuery } from "@tanstack/react-query";
import { Brain, CircleStop, FileDiff, GitFork, RotateCcw, Square, Volume2 } from "lucide-react";
import { useMemo } from "react";
import { Link } from "wouter";
import { messageOf } from "@/api";
import { DiffView } from "@/code/DiffView";
import { parseDiff } from "@/code/diff";
import { TurnChanges } from "@/features/changes/TurnChanges";
import { sessionQuery } from "@/features/sessions/queries";
import { cx } from "@/lib/cx";
import { formatCount } from "@/lib/format";
import { useReadAloud } from "@/lib/readAloud";
import { plainText } from "@/markdown/parse";
import { Banner, Button, ButtonLink, CopyButton, IconButton, Time } from "@/ui";
import { useFork, useResend } from "../actions";
import { useChat, useName } from "../context";
import { describeUsage } from "../Usage";
import { MODEL_ADVICE } from "./advice";
import { Fold, Stat } from "./Fold";
import type { Ending } from "./rows";
import steps from "./Steps.module.css";
import styles from "./Transcript.module.css";

/** How a turn ended, what it changed and cost, and what can be done with it. */
export function TurnEnding({ ending }: { ending: Ending }) {
  const { request, lastMessage, answer, diffs, memories, run, isLatest } = ending;
  const { chat, me, canWrite, isBusy } = useChat();
  const isSubagent = Boolean(useQuery(sessionQuery(chat.id)).data?.parent_id);
  const resend = useResend(request);
  const fork = useFork();
  const voice = useReadAloud();
  const canRetry = canWrite && !isBusy && request !== undefined;
  const isCommandFailure = run?.error_code === "command_failed" || run?.error_code === "skipped";
  const hasFailed = run?.status === "failed" && !isCommandFailure;
  const advice = MODEL_ADVICE[run?.error_code ?? ""];
  const blamesModel = isLatest && canWrite && (advice !== undefined || run?.error_code === "no_model");
  const error = resend.error ?? fork.error;

  function retry() {
    const question = {
      title: "Retry from here?",
      message: "This reply and every later message will leave the chat. To keep them, fork instead.",
      action: "Retry",
    };
    if (request)
      resend.mutate({ text: request.text, lastSeen: chat.end, question: isLatest ? undefined : question });
  }

  return (
    <div className={styles.ending}>
      {run?.id && run.changes && !isSubagent
        ? run.changes.files > 0 && (
            <TurnChanges sessionId={chat.id} runId={run.id} totals={run.changes} className={steps.line} />
          )
        : diffs.length > 0 && <Changes id={`changes-${lastMessage.number}`} diff={diffs.join("\n")} />}
      {memories > 0 && <Memories count={memories} />}
      {isCommandFailure && !lastMessage.tool && <p className={styles.note}>{run.error}</p>}
      {ending.wasInterrupted && <p className={styles.note}>Interrupted, and carried on by another worker.</p>}
      {run?.status === "cancelled" && (
        <Stopped by={run.cancelled_by} canContinue={isLatest && canWrite && !isBusy} />
      )}
      {hasFailed && (
        <Banner
          tone="danger"
          title={
            run.error_code === "budget_reached"
              ? "A budget stopped the agent."
              : "The agent could not finish."
          }
          action={
            canRetry && (
              <>
                <Button size="small" icon={RotateCcw} busy={resend.isPending} onClick={retry}>
                  Retry
                </Button>
                {blamesModel && me.role === "admin" && (
                  <ButtonLink size="small" href="/settings/models">
                    Model settings
                  </ButtonLink>
                )}
              </>
            )
          }
        >
          {run.error}
          {blamesModel && advice && <p>{advice}</p>}
        </Banner>
      )}
      {(answer || !(hasFailed || isCommandFailure)) && (
        <div className={styles.footer}>
          <span className={styles.tools}>
            {answer && <CopyButton text={answer} label="Copy reply" size="small" />}
            {answer && voice.supported && (
              <IconButton
                icon={voice.speaking ? Square : Volume2}
                label={voice.speaking ? "Stop reading" : "Read aloud"}
                size="small"
                onClick={() => voice.toggle(plainText(answer))}
              />
            )}
            {canRetry && !hasFailed && (
              <IconButton
                icon={RotateCcw}
                label="Retry"
                size="small"
                busy={resend.isPending}
                onClick={retry}
              />
            )}
            {canWrite && (
              <IconButton
                icon={GitFork}
                label="Fork from here"
                size="small"
                busy={fork.isPending}
                onClick={() => fork.mutate(lastMessage.id)}
              />
            )}
          </span>
          <span className={cx(!isLatest && styles.quiet)}>
            {[run?.model, run?.usage && describeUsage(run.usage)].map((fact) => fact && `${fact} · `)}
            <Time value={lastMessage.created_at} />
          </span>
        </div>
      )}
      {error && <Banner tone="danger">{messageOf(error)}</Banner>}
    </div>
  );
}

function Memories({ count }: { count: number }) {
  const { chat, me } = useChat();
  const { data: session } = useQuery(sessionQuery(chat.id));
  if (!session) return null;
  // Spelt out, so that a chat's first load has nothing of the memory's screens.
  const href = `/memory?owner=${session.project_id ?? me.id}&profile=${session.profile_id}`;
  return (
    <Link href={href} className={cx(styles.note, styles.memories)}>
      <Brain /> {formatCount(count, "memory", "memories")} saved
    </Link>
  );
}

/** What the file tools reported, for a turn with no record of its own: a subagent's, a fork's or an import's. */
function Changes({ id, diff }: { id: string; diff: string }) {
  const count = useMemo(() => new Set(parseDiff(diff).map(({ path }) => path)).size, [diff]);
  const label = (
    <>
      {formatCount(count, "file")} changed <Stat diff={diff} />
    </>
  );
  return (
    <div>
      <Fold id={id} icon={FileDiff} label={label}>
        <DiffView diff={diff} />
      </Fold>
    </div>
  );
}

function Stopped({ by, canContinue }: { by: string | null | undefined; canContinue: boolean }) {
  const { send } = useChat();
  const name = useName(by);
  return (
    <p className={styles.note}>
      <CircleStop />
      <span className="truncate">{by ? `Stopped by ${name}` : "Stopped"}</span>
      {canContinue && (
        <Button size="small" onClick={() => send("Continue.")}>
          Continue
        </Button>
      )}
    </p>
  );
}
