import { MessageCircleQuestion, ShieldAlert } from "lucide-react";
import { type KeyboardEvent, type ReactNode, type Ref, useEffect, useRef, useState } from "react";
import { messageOf, type Schemas } from "@/api";
import { Code } from "@/code/Code";
import { draftKeyOf } from "@/features/chat/composer/tray";
import { isOffline } from "@/features/events/stream";
import { useMe } from "@/features/users/useMe";
import { cx } from "@/lib/cx";
import { useDraft } from "@/lib/drafts";
import { hasMod, isComposing } from "@/lib/keyboard";
import { isSingleKey } from "@/lib/singleKeys";
import { useStore } from "@/lib/store";
import { useNow } from "@/lib/useNow";
import { Banner, Button, TextField } from "@/ui";
import styles from "./Approvals.module.css";
import { Grants } from "./Grants";
import type { Approval } from "./queries";
import { useAnswer } from "./useAnswer";
import { reasonsOf, revealed, timeLeft } from "./wording";

interface ApprovalCardProps {
  approval: Approval;
  /** False for a project's viewer. */
  canAnswer: boolean;
  /** How many more there are. */
  source?: ReactNode;
  /** Outside its chat, which chat that is. */
  heading?: ReactNode;
  className?: string;
  ref?: Ref<HTMLDivElement>;
}

/** What the agent asks leave for, or wants to know. It never takes the focus by itself. */
export function ApprovalCard({ approval, canAnswer, source, heading, className, ref }: ApprovalCardProps) {
  const { id, kind, subject, language, path, choices, subagent_title } = approval;
  const isQuestion = kind === "question";
  // A draft, since the card is drawn in several places and comes and goes as the chat scrolls.
  const [note, setNote] = useDraft(draftKeyOf(useMe().id, id));
  const [isDenying, setIsDenying] = useState(note !== "");
  const noteField = useRef<HTMLInputElement>(null);
  const wasAskedToDeny = useRef(false);
  const answer = useAnswer(id, () => setNote(""));
  const isCutOff = useStore(isOffline);
  const now = useNow();

  function send(body: Schemas["ApprovalAnswer"]) {
    if (canAnswer && !isCutOff && !answer.isPending) answer.mutate(body);
  }
  const sendNote = () => (isQuestion ? note.trim() && send({ note }) : send({ decision: "deny", note }));
  const isSending = (decision?: Schemas["Decision"]) =>
    answer.isPending && answer.variables.decision === decision;
  function startDenying() {
    wasAskedToDeny.current = true;
    setIsDenying(true);
    noteField.current?.focus();
  }
  function stopDenying() {
    noteField.current?.closest<HTMLElement>("[data-approval]")?.focus();
    setIsDenying(false);
  }
  useEffect(() => {
    if (isDenying && wasAskedToDeny.current) noteField.current?.focus();
  }, [isDenying]);

  function onKeyDown(event: KeyboardEvent) {
    if (!canAnswer || isComposing(event.nativeEvent) || document.querySelector("dialog[open]")) return;
    // A key that is held would go on to the next card.
    if (event.repeat) return;
    if (event.key === "Enter" && (hasMod(event) || event.target === noteField.current)) {
      if (isQuestion || isDenying) sendNote();
      else send({ decision: "once" });
    } else if (event.key === "r" && isSingleKey(event.nativeEvent)) startDenying();
    else if (event.key === "Escape" && isDenying && !isQuestion) stopDenying();
    else return;
    event.preventDefault();
  }

  const Icon = isQuestion ? MessageCircleQuestion : ShieldAlert;
  const isCommand = language === "bash" || language === "python";
  const folder = path && path !== "." ? revealed(path) : "the workspace";
  const lines = subject.trimEnd().split("\n").length;
  const facts = [
    subagent_title && `From the subagent “${subagent_title}”`,
    isCommand ? `In ${folder}` : path && revealed(path),
    // Its box may show only the first few.
    !isQuestion && lines > 3 && `${lines} lines`,
    timeLeft(Date.parse(approval.expires_at) - now),
  ];
  const noteInput = (
    <TextField
      ref={noteField}
      label={isQuestion ? "Your answer" : "Note to the agent"}
      hideLabel
      placeholder={isQuestion ? "Write an answer" : "Tell the agent why (optional)"}
      value={note}
      onChange={({ target }) => setNote(target.value)}
    />
  );
  return (
    // biome-ignore lint/a11y/useSemanticElements: it is more than a set of fields
    <div
      ref={ref}
      role="group"
      aria-label={isQuestion ? "Question" : "Approval"}
      tabIndex={-1}
      data-approval={id}
      className={cx(styles.card, className)}
      onKeyDown={onKeyDown}
      // The second half of a double click may land on the next card, which nobody has read.
      onClickCapture={(event) => event.detail > 1 && event.stopPropagation()}
    >
      {heading}
      {source && <p className={styles.source}>{source}</p>}
      <div className={styles.title}>
        <Icon />
        <p dir="auto" tabIndex={isQuestion ? 0 : undefined} className={cx(isQuestion && styles.question)}>
          {isQuestion ? subject : `Allow the agent to ${reasonsOf(approval)}?`}
        </p>
      </div>
      {!isQuestion && (
        <Code source={revealed(subject)} language={language ?? undefined} className={styles.subject} />
      )}
      <p className={styles.facts}>{facts.filter(Boolean).join(" · ")}</p>
      {answer.error && <Banner tone="danger">{messageOf(answer.error)}</Banner>}
      {canAnswer && (
        <fieldset disabled={isCutOff} className={styles.actions}>
          {isQuestion ? (
            <>
              {[...new Set(choices)].map((choice) => (
                <Button key={choice} className={styles.choice} onClick={() => send({ note: choice })}>
                  {choice}
                </Button>
              ))}
              <div className={styles.note}>
                {noteInput}
                <Button variant="primary" disabled={!note.trim()} busy={isSending()} onClick={sendNote}>
                  Answer
                </Button>
                <Button variant="ghost" busy={isSending("deny")} onClick={() => send({ decision: "deny" })}>
                  Skip
                </Button>
              </div>
            </>
          ) : isDenying ? (
            <div className={styles.note}>
              {noteInput}
              <Button variant="danger" busy={isSending("deny")} onClick={sendNote}>
                Deny
              </Button>
              <Button variant="ghost" onClick={stopDenying}>
                Back
              </Button>
            </div>
          ) : (
            <>
              <Button variant="primary" busy={isSending("once")} onClick={() => send({ decision: "once" })}>
                Allow once
              </Button>
              <Button onClick={startDenying}>Deny…</Button>
              <Grants approval={approval} onGrant={(decision) => send({ decision })} />
            </>
          )}
        </fieldset>
      )}
    </div>
  );
}
