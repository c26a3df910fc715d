import { useQuery } from "@tanstack/react-query";
import { CircleX } from "lucide-react";
import { CommandOutput } from "@/code/CommandOutput";
import { approvalsQuery, isWaiting } from "@/features/approvals/queries";
import { cx } from "@/lib/cx";
import { lazyPart } from "@/shell";
import { useChat } from "../context";
import { Fold, Stat } from "./Fold";
import type { Call } from "./rows";
import styles from "./Steps.module.css";
import { describe } from "./tools";
import { VerdictLine } from "./VerdictLine";
import { describeOutcome, isTrouble } from "./wording";

const TAIL_LINES = 5;
/** Opened, these have their command or code whole above the output, so the line leaves it out. */
const SHOWN_WITH_OUTPUT = ["terminal", "execute_code"];

export const ChatApprovals = lazyPart(() => import("@/features/approvals/ChatApprovals"));
const Subagents = lazyPart(() => import("@/features/subagents/Subagents"));
const CallDetail = lazyPart(() => import("./CallDetail"));

/** What a call without a result has asked of people: itself, or through its subagents. */
function useAsked({ name, call, runId, result, since }: Call, isLive: boolean) {
  const { chat } = useChat();
  const isUnfinished = isLive && !result;
  const { data } = useQuery({ ...approvalsQuery(chat.id), enabled: isUnfinished });
  const all = (isUnfinished && data) || [];
  const last = all.findLast((it) => it.run_id === runId && it.tool_call_id === call?.id);
  // Some models give every reply's calls the same ids, so an earlier answer may not be this call's.
  const own =
    last && (isWaiting(last) || Date.parse(last.created_at) >= Date.parse(since)) ? last : undefined;
  const waiting = all.filter(
    (it) => isWaiting(it) && (it === own || (name === "delegate_task" && it.run_id !== runId)),
  );
  return { own, waiting };
}

export function CallLine({ step, isLive }: { step: Call; isLive: boolean }) {
  const { canAnswer } = useChat();
  const { name, result, isHeld } = step;
  const { icon, done, doing, subject, isProse } = describe(step);
  const { own, waiting } = useAsked(step, isLive && !step.isLater);
  const hasFailed = isTrouble(step);
  // An imported call has no run that could still answer it.
  const outcome = result || step.runId ? describeOutcome(step) : "no result";
  const diff = result?.tool?.diff;
  const verdict = result?.tool?.verdict ?? own?.verdict;
  const tail = hasFailed && !step.isMended ? result?.text : step.liveOutput;
  const isQuestion = name === "clarify";
  const isParked = own ? isWaiting(own) : isHeld;

  let verb = isLive && !result ? doing : done;
  if (isParked && !result) verb = step.isLater ? "Next:" : "Waiting:";
  if (result?.tool?.outcome === "denied" && !isQuestion) verb = "Not allowed:";
  const Subject = isProse ? "span" : "code";
  const label = (
    <>
      <span className={styles.verb}>{subject ? verb : isParked ? `${verb} ${doing}` : verb}</span>{" "}
      <Subject className={cx("truncate", SHOWN_WITH_OUTPUT.includes(name) && step.call && styles.repeated)}>
        {subject.slice(0, 200)}
      </Subject>{" "}
      {diff && <Stat diff={diff} />}
      {outcome && <span className={styles.outcome}>{outcome}</span>}
    </>
  );
  return (
    <>
      <Fold
        id={step.key}
        icon={hasFailed ? CircleX : icon}
        label={label}
        isTrouble={hasFailed}
        startsOpen={step.isByPerson && !isParked && result?.tool?.outcome !== "denied"}
        preview={tail && <CommandOutput output={tail} tail={TAIL_LINES} />}
      >
        <CallDetail step={step} />
      </Fold>
      {verdict && <VerdictLine verdict={verdict} isQuestion={isQuestion} />}
      {name === "delegate_task" && <Subagents step={step} />}
      {waiting.length > 0 && <ChatApprovals place="step" waiting={waiting} canAnswer={canAnswer} />}
    </>
  );
}
