import { BookOpen, Brain, ChevronRight, Clock } from "lucide-react";
import { cx } from "@/lib/cx";
import { formatDuration } from "@/lib/format";
import { useNow } from "@/lib/useNow";
import { Markdown } from "@/markdown/Markdown";
import { Button, Spinner } from "@/ui";
import { useChat } from "../context";
import { Attachments } from "./Attachments";
import { CallLine } from "./CallLine";
import { Fold } from "./Fold";
import { useFold } from "./folds";
import type { Call, Step, Thought } from "./rows";
import styles from "./Steps.module.css";
import { describeLookUps, isCall, isTrouble, linesOf, summarise, wasAsked } from "./wording";

const SHOWN_WHILE_LIVE = 3;
const MAX_TROUBLE_SHOWN = 10;

interface StepsProps {
  id: string;
  steps: Step[];
  isLive: boolean;
}

/** What the agent did between two things that it said, and the pictures that came of it. */
export function Steps(props: StepsProps) {
  const { steps, isLive } = props;
  const calls = steps.filter(isCall);
  return (
    <>
      {calls.every(({ isByPerson }) => isByPerson) ? (
        steps.map((step) => <StepLine key={step.key} step={step} isLive={isLive} />)
      ) : (
        <Folded {...props} />
      )}
      <Attachments arePlots attachments={calls.flatMap(({ result }) => result?.attachments ?? [])} />
    </>
  );
}

/** Routine work folds away; trouble that remains and people's answers do not. */
function Folded({ id, steps, isLive }: StepsProps) {
  const { folds } = useChat();
  const lines = linesOf(steps);
  const [isOpen, toggle] = useFold(folds, [id]);
  const merged = lines.filter((line) => line.length > 1).map(([first]) => `merged-${first.key}`);
  const [areAllOpen, toggleAll] = useFold(folds, [id, ...merged, ...steps.map(({ key }) => key)]);

  const troubled = lines.filter(([first]) => isCall(first) && isTrouble(first) && !first.isMended);
  const recent = isLive ? lines.slice(-SHOWN_WHILE_LIVE) : [];
  const running = steps.filter(isCall).find(({ result }) => !result);
  const asked = lines.filter(([first]) => wasAsked(first) || (isLive && first === running));
  const unfolded = new Set([...troubled.slice(-MAX_TROUBLE_SHOWN), ...asked, ...recent]);
  const shown = isOpen ? lines : lines.filter((line) => unfolded.has(line));
  return (
    <>
      <div className={styles.heading}>
        <button type="button" aria-expanded={isOpen} className={styles.line} onClick={toggle}>
          {running?.isHeld ? <Clock /> : isLive ? <Spinner /> : <ChevronRight className={styles.chevron} />}
          {isLive ? <Doing step={running} /> : <span className="truncate">{summarise(steps)}</span>}
          {troubled.length > 0 && (
            <span className={cx(styles.outcome, styles.failed)}>{troubled.length} failed</span>
          )}
        </button>
        {isOpen && (
          <Button variant="ghost" size="small" data-unfolds onClick={toggleAll}>
            {areAllOpen ? "Collapse all" : "Expand all"}
          </Button>
        )}
      </div>
      {shown.length > 0 && (
        <div className={styles.list}>
          {shown.map((line) =>
            line.length > 1 ? (
              <LookUps key={line[0].key} id={`merged-${line[0].key}`} steps={line} />
            ) : (
              <StepLine key={line[0].key} step={line[0]} isLive={isLive} />
            ),
          )}
        </div>
      )}
    </>
  );
}

/** The step itself is named on its own line below. */
function Doing({ step }: { step: Call | undefined }) {
  const now = useNow();
  if (step?.isHeld) return step.name === "clarify" ? "Waiting for an answer" : "Waiting for approval";
  const spent = step ? now - Date.parse(step.since) : 0;
  return <>Working {spent >= 1000 && <span className={styles.outcome}>{formatDuration(spent)}</span>}</>;
}

function LookUps({ id, steps }: { id: string; steps: Step[] }) {
  return (
    <Fold id={id} icon={BookOpen} label={<span className="truncate">{describeLookUps(steps)}</span>}>
      <div className={styles.list}>
        {steps.map((step) => (
          <StepLine key={step.key} step={step} isLive={false} />
        ))}
      </div>
    </Fold>
  );
}

function StepLine({ step, isLive }: { step: Step; isLive: boolean }) {
  return isCall(step) ? (
    <CallLine step={step} isLive={isLive} />
  ) : (
    <ThoughtLine {...step} id={step.key} key={step.key} />
  );
}

function ThoughtLine({ id, text, isLive }: Thought & { id: string }) {
  const lines = text.trim().split("\n");
  const gist = (isLive ? lines.at(-1) : lines[0])?.replaceAll("**", "").slice(0, 200);
  const label = (
    <>
      <span className={styles.verb}>{isLive ? "Thinking" : "Thought"} ·</span>{" "}
      <span className="truncate">{gist}</span>
    </>
  );
  return (
    <Fold id={id} icon={Brain} label={label}>
      <Markdown text={text} streaming={isLive} className={styles.thought} />
    </Fold>
  );
}
