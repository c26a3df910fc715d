import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { Undo2 } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { messageOf, queryClient, type Schemas } from "@/api";
import { pathResolver } from "@/features/chat/paths";
import type { Chat } from "@/features/chat/state/chat";
import { useView } from "@/features/chat/state/view";
import { taskQuery } from "@/features/tasks/queries";
import { ReviewBar } from "@/features/tasks/ReviewBar";
import { cx } from "@/lib/cx";
import { useIsPhone, useIsTouch, useIsWide } from "@/lib/media";
import { useStore } from "@/lib/store";
import { Markdown } from "@/markdown/Markdown";
import { LoadMore } from "@/shell";
import { Banner, Button, Select, SkeletonLines } from "@/ui";
import styles from "./Changes.module.css";
import { Commands } from "./Commands";
import { FileChange } from "./FileChange";
import { usePanel } from "./panel";
import { changesQuery, openingQuery, type Selection } from "./queries";
import { Totals } from "./Totals";
import { latestRequest, overallSummary, turnsIn } from "./turns";
import { useFollowedRound, useReviewedRun } from "./useLatestWork";
import { useUndo } from "./useUndo";

const LABEL_CHARS = 48;
const LONG = { chars: 400, lines: 6 };

interface ChangesPanelProps {
  chat: Chat;
  session: Schemas["Session"];
  canWrite: boolean;
}

/** What was asked, what the agent says and ran, and what became of the files. */
export default function ChangesPanel({ chat, session, canWrite }: ChangesPanelProps) {
  const { id, task_status, workspace_id } = session;
  const { of, show } = usePanel();
  const fetched = useQuery({ ...taskQuery(id), enabled: Boolean(task_status) });
  const task = task_status ? fetched.data : undefined;
  const view = useView(useStore(chat.shown));
  const turns = useMemo(() => turnsIn(view), [view]);
  const resolvePath = useMemo(() => pathResolver(workspace_id), [workspace_id]);
  const isWide = useIsWide();
  const reviewedRun = useReviewedRun(task);
  useFollowedRound(task);

  const hasRounds = (task?.round ?? 1) > 1;
  const scope = of ?? (hasRounds ? "round" : "all");
  const selection: Selection =
    scope === "all" ? {} : scope === "round" ? { this_round: true } : { run_id: scope };
  const turn = turns.find(({ runId }) => runId === scope);
  const opening = useQuery({ ...openingQuery(id), enabled: scope === "all" && turns.length > 0 }).data;
  const asked = scope === "all" ? opening : scope === "round" ? latestRequest(turns) : turn?.request;
  const request = asked?.replace(/\n{2,}/g, "\n");
  const latest = scope === "all" ? overallSummary(turns) : turns.at(-1)?.summary;
  const summary = selection.run_id ? turn?.summary : chat.end === undefined ? undefined : latest;
  const offered = turns.filter((it) => it.hasChanges || it === turn);
  const isBehind = task?.status === "in_review" && selection.run_id && selection.run_id !== task.run_id;

  if (fetched.isLoading) return <SkeletonLines className={styles.content} />;
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard */}
      <div tabIndex={0} className={styles.scroller}>
        <div className={styles.content}>
          <Select
            label="Changes of"
            hideLabel
            value={scope}
            onChange={({ target }) => show("changes", target.value, { replace: true })}
          >
            {(hasRounds || scope === "round") && <option value="round">This round</option>}
            <option value="all">Everything</option>
            {offered.map(({ runId, request = "Toward the goal" }) => (
              <option key={runId} value={runId}>
                Turn: {request.length > LABEL_CHARS ? `${request.slice(0, LABEL_CHARS)}…` : request}
              </option>
            ))}
            {selection.run_id && !turn && <option value={scope}>An earlier turn</option>}
          </Select>
          {request && (
            <Prose title="Request" text={request}>
              <p className={styles.request}>{request}</p>
            </Prose>
          )}
          {summary && (
            <Prose title="The agent’s summary" text={summary}>
              <Markdown text={summary} resolvePath={resolvePath} className={styles.summary} />
            </Prose>
          )}
          <Work
            key={scope}
            {...{ session, selection, reviewedRun }}
            round={task?.round}
            canUndo={canWrite && !session.busy}
            canComment={
              canWrite && (task?.status === "in_review" || task?.status === "in_progress") && !session.busy
            }
          />
        </div>
      </div>
      {isBehind && (
        <Banner
          bar
          tone="warn"
          className={styles.behind}
          action={
            <Button size="small" onClick={() => show("changes", undefined, { replace: true })}>
              Show the latest
            </Button>
          }
        >
          This is an earlier turn. Accepting also covers the work since.
        </Banner>
      )}
      {/* Here the panel covers the chat, and its buttons. */}
      {!isWide && canWrite && task?.status === "in_review" && (
        <ReviewBar task={task} className={styles.review} />
      )}
    </>
  );
}

/** A long text is cut short until it is unfolded, so that the files stay in sight. */
function Prose({ title, text, children }: { title: string; text: string; children: ReactNode }) {
  const [isWhole, setIsWhole] = useState(false);
  const isCut = !isWhole && (text.length > LONG.chars || text.split("\n").length > LONG.lines);
  return (
    <div className={styles.part}>
      <h3>{title}</h3>
      <div className={cx(isCut && styles.cut)}>{children}</div>
      {isCut && (
        <Button variant="ghost" size="small" className={styles.more} onClick={() => setIsWhole(true)}>
          Show all
        </Button>
      )}
    </div>
  );
}

interface WorkProps {
  session: Schemas["Session"];
  selection: Selection;
  reviewedRun: string | null;
  round: number | undefined;
  canUndo: boolean;
  canComment: boolean;
}

function Work({ session, selection, reviewedRun, round, canUndo, canComment }: WorkProps) {
  const { id, busy, updated_at } = session;
  const changes = useInfiniteQuery(changesQuery(id, selection, reviewedRun));
  const [isPhone, isTouch] = [useIsPhone(), useIsTouch()];
  const what = selection.run_id ? "this turn" : selection.this_round ? "this round" : "everything";
  const undo = useUndo(
    id,
    selection,
    `all changes to files in ${what === "everything" ? "this chat" : what}`,
  );

  // A run that only ran commands, and a new round, send no event about changes.
  const stamp = `${updated_at} ${round}`;
  const seen = useRef(changes.data ? undefined : stamp);
  useEffect(() => {
    if (seen.current !== stamp) void queryClient.invalidateQueries({ queryKey: ["changes", id, "list"] });
    seen.current = stamp;
  }, [id, stamp]);

  const first = changes.data?.pages[0];
  if (!first) return changes.isError ? <LoadMore pages={changes} /> : <SkeletonLines />;
  const files = changes.data?.pages.flatMap(({ items }) => items) ?? [];
  return (
    <>
      {first.commands.length > 0 && (
        <div className={styles.part}>
          <h3>Commands</h3>
          <Commands commands={first.commands} />
        </div>
      )}
      {first.untracked && (
        <Banner tone="warn" title="Some changes could not be recorded.">
          Why: {first.untracked}
        </Banner>
      )}
      <div className={styles.files}>
        <div className={styles.heading}>
          <h3>{files.length > 0 ? <Totals {...first.totals} verb="changed" /> : "No files changed"}</h3>
          {canUndo && files.length > 0 && (
            <Button
              variant="ghost"
              size="small"
              icon={Undo2}
              aria-label={`Undo ${what}`}
              busy={undo.isPending}
              onClick={undo.ask}
            >
              {isPhone ? "Undo" : `Undo ${what}`}
            </Button>
          )}
        </div>
        {busy && <p className={styles.hint}>The agent is at work. A turn’s files show here when it ends.</p>}
        {canComment && isTouch && files.length > 0 && (
          <p className={styles.hint}>Tap a line to comment on it.</p>
        )}
        {undo.error && (
          <Banner tone="danger" onDismiss={undo.reset}>
            {messageOf(undo.error)}
          </Banner>
        )}
        {files.map((file, index) => (
          <FileChange
            key={`${file.run_ids[0]} ${file.path}`}
            sessionId={id}
            isAgain={files[index - 1]?.path === file.path}
            {...{ selection, file, canUndo, canComment }}
          />
        ))}
        <LoadMore pages={changes} />
      </div>
    </>
  );
}
