import { ArrowDown, BookMarked, Bot, ScrollText, Target } from "lucide-react";
import { memo, type ReactNode, useCallback, useMemo } from "react";
import type { Comment } from "@/features/comments/queries";
import { cx } from "@/lib/cx";
import { useStore } from "@/lib/store";
import { FenceAction } from "@/markdown/elements";
import { Markdown } from "@/markdown/Markdown";
import { lazyPart } from "@/shell";
import { PageColumn } from "@/shell/Page";
import { Button, Spinner } from "@/ui";
import { useChat } from "../context";
import { type Live, lastNumber, type Message } from "../state/reducer";
import type { Settled } from "../state/useSettled";
import { type ChatView, currentLive } from "../state/view";
import { withComments } from "./comments";
import { FilesLine, MoveLine } from "./DeedLine";
import { Fold } from "./Fold";
import { markWords } from "./marks";
import { Request } from "./Request";
import { RunButton } from "./RunButton";
import { endsWait, isCommandNote, isSameRow, type Row, rowsOf, turnsOf } from "./rows";
import { Steps } from "./Steps";
import { gistOf } from "./summaries";
import styles from "./Transcript.module.css";
import { TurnEnding } from "./TurnEnding";
import { type Destination, rowAt, useScrollWindow } from "./useScrollWindow";

const CommentRow = lazyPart(() => import("@/features/comments/CommentRow"));

interface TranscriptProps {
  state: Settled;
  view: ChatView;
  comments: Comment[];
  destination: Destination;
  onGoToEnd(): void;
  /** What comes after the last message. */
  children: ReactNode;
}

/** The rows of earlier turns stay the same objects while words arrive, so they are not drawn again. */
function useRows(state: Settled, view: ChatView, live: Live | undefined, comments: Comment[]): Row[] {
  const { messages, runs, activeRunId } = view;
  const { earlier, latest, waits } = useMemo(() => {
    const turns = turnsOf(messages);
    const waits = messages.filter(endsWait);
    const rows = turns
      .slice(0, -1)
      .flatMap((turn, index) => rowsOf(turn, { runs, waits, next: turns[index + 1]?.[0] }));
    return { earlier: rows, latest: turns.at(-1) ?? [], waits };
  }, [messages, runs]);
  const isLatest = !state.newerCursor;
  const isActive = isLatest && activeRunId !== undefined && latest.at(-1)?.run_id === activeRunId;
  const from = state.olderCursor ? (messages[0]?.number ?? 0) : 0;
  const to = isLatest ? Infinity : lastNumber(messages);
  return useMemo(
    () =>
      withComments([...earlier, ...rowsOf(latest, { runs, waits, isLatest, isActive, live })], comments, {
        from,
        to,
      }),
    [earlier, latest, runs, waits, isLatest, isActive, live, comments, from, to],
  );
}

export function Transcript({ state, view, comments, destination, onGoToEnd, children }: TranscriptProps) {
  const { chat, isBusy } = useChat();
  const live = currentLive(useStore(chat.shown).live, view);
  const rows = useRows(state, view, live, comments);
  const { scroller, content, shown, showsEnd, isAtEnd } = useScrollWindow({
    rows,
    live,
    destination,
    hasOlder: state.olderCursor !== null,
    hasNewer: state.newerCursor !== null,
    extend: (side) => chat.extend(side),
    onMove(place) {
      chat.place = place;
    },
  });
  const { number = 0, words, place } = destination;
  const nearest = rowAt(rows, number);
  const hit = !place && nearest && nearest.first <= number && number <= nearest.last ? nearest : undefined;
  const mark = useCallback(
    (row: HTMLElement | null) => (row && words ? markWords(row, words) : undefined),
    [words],
  );
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard */}
      <section ref={scroller} tabIndex={0} aria-label="Conversation" className={styles.scroller}>
        <PageColumn className={styles.column}>
          <div ref={content} className={styles.rows}>
            {shown.map((row) => (
              <div
                key={row.key}
                data-row={row.key}
                ref={row === hit ? mark : undefined}
                aria-current={row === hit || undefined}
                className={cx(styles.row, row === hit && styles.hit)}
              >
                {row.kind === "comment" ? (
                  <Aside comment={row.comment} />
                ) : (
                  <RowView row={row} isFound={row === hit && words !== undefined} />
                )}
              </div>
            ))}
            {showsEnd && children}
          </div>
        </PageColumn>
      </section>
      {!isAtEnd && (
        <Button icon={ArrowDown} className={styles.toEnd} onClick={onGoToEnd}>
          {isBusy ? "New messages" : "Latest"}
        </Button>
      )}
    </>
  );
}

/** How a message that no person wrote is named. */
function headingOf({ origin, summary, text }: Message) {
  if (origin === "goal") return { icon: Target, label: "Continuing toward the goal" };
  if (origin === "delegation") return { icon: Bot, label: "Brief from the agent", startsOpen: true };
  if (origin === "plugin") return { icon: ScrollText, label: "Context from plugins" };
  // A plugin's command is handed over as a skill is, but has no such heading.
  const name = origin === "skill" && /^# Skill: (.*)/.exec(text)?.[1];
  if (!name) return { icon: ScrollText, label: summary ? "Summary of earlier messages" : "Instructions" };
  return { icon: BookMarked, label: <span className="truncate">Loaded the skill {name}</span> };
}

const Aside = memo(({ comment }: { comment: Comment }) =>
  comment.moved_to ? <MoveLine move={comment} to={comment.moved_to} /> : <CommentRow comment={comment} />,
);

interface RowProps {
  row: Exclude<Row, { kind: "comment" }>;
  isFound: boolean;
}

const isSame = (a: RowProps, b: RowProps) => a.isFound === b.isFound && isSameRow(a.row, b.row);

const RowView = memo(({ row, isFound }: RowProps) => {
  const { resolvePath } = useChat();
  switch (row.kind) {
    case "request":
      return <Request message={row.message} isFound={isFound} isCommand={row.isCommand} />;
    case "text":
      return (
        <FenceAction value={RunButton}>
          <Markdown
            text={row.text}
            streaming={row.isLive}
            resolvePath={resolvePath}
            className={styles.answer}
          />
        </FenceAction>
      );
    case "steps":
      return <Steps id={row.key} steps={row.steps} isLive={row.isLive} />;
    case "ending":
      return <TurnEnding ending={row} />;
    case "system":
      if (row.message.origin === "files") return <FilesLine message={row.message} />;
      if (isCommandNote(row.message)) return <p className={styles.note}>{row.message.text}</p>;
      return (
        <Fold id={row.key} {...headingOf(row.message)}>
          <Markdown
            text={row.message.summary ? gistOf(row.message.text) : row.message.text}
            className={styles.system}
          />
        </Fold>
      );
    case "working":
      return (
        <p className={styles.note}>
          <Spinner />
          {row.isStopping ? "Stopping" : row.setback ? `Trying again. ${row.setback}` : "Working"}
        </p>
      );
  }
}, isSame);
