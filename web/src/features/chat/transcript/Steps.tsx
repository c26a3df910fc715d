import {
  BookOpen,
  Brain,
  ChevronRight,
  CircleX,
  type LucideIcon,
  Pencil,
  Search,
  Terminal,
  Wrench,
} from "lucide-react";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import { CommandOutput } from "@/code/CommandOutput";
import { DiffStat } from "@/code/DiffView";
import { parseDiff } from "@/code/diff";
import { cx } from "@/lib/cx";
import { formatDuration } from "@/lib/format";
import { Markdown } from "@/markdown/Markdown";
import { Button, Spinner } from "@/ui";
import { useChat } from "../context";
import { CallDetail } from "./CallDetail";
import { useFold } from "./folds";
import type { Call, Step, Thought } from "./rows";
import styles from "./Steps.module.css";
import { describe, describeLookUps, describeOutcome, isCall, isTrouble, linesOf, summarise } from "./wording";

const SHOWN_WHILE_LIVE = 3;
const MAX_TROUBLE_SHOWN = 10;
const TAIL_LINES = 5;
const ICONS = new Map([
  ["read_file", BookOpen],
  ["search_files", Search],
  ["write_file", Pencil],
  ["patch", Pencil],
  ["terminal", Terminal],
]);

/** What the agent did between two things that it said. Routine work folds away; trouble does not. */
export function Steps({ id, steps, isLive }: { id: string; steps: Step[]; isLive: boolean }) {
  const { folds } = useChat();
  const lines = linesOf(steps);
  const [isOpen, toggle] = useFold(folds, id);
  const merged = lines.filter((line) => line.length > 1).map(([first]) => `merged-${first.key}`);
  const [areAllOpen, toggleAll] = useFold(folds, id, ...merged, ...steps.map(({ key }) => key));
  if (!steps.some(isCall))
    return steps.map((step) => <StepLine key={step.key} step={step} isLive={isLive} />);

  const troubled = lines.filter(([first]) => isTrouble(first));
  const recent = isLive ? lines.slice(-SHOWN_WHILE_LIVE) : [];
  const unfolded = new Set([...troubled.slice(-MAX_TROUBLE_SHOWN), ...recent]);
  const shown = isOpen ? lines : lines.filter((line) => unfolded.has(line));
  const running = steps.filter(isCall).find(({ result }) => !result);
  return (
    <>
      <div className={styles.heading}>
        <button type="button" aria-expanded={isOpen} className={styles.line} onClick={toggle}>
          {isLive ? <Spinner /> : <ChevronRight className={styles.chevron} />}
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

function Doing({ step }: { step: Call | undefined }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  if (!step) return "Working";
  const { doing, subject } = describe(step);
  const spent = now - Date.parse(step.since);
  return (
    <>
      <span className="truncate">
        {doing} {subject.slice(0, 60)}
      </span>
      {spent >= 1000 && <span className={styles.outcome}>{formatDuration(spent)}</span>}
    </>
  );
}

interface FoldProps {
  id: string;
  icon: LucideIcon;
  label: ReactNode;
  isTrouble?: boolean;
  /** Shown while it is closed. */
  preview?: ReactNode;
  children: ReactNode;
}

export function Fold({ id, icon: Icon, label, isTrouble, preview, children }: FoldProps) {
  const [isOpen, toggle] = useFold(useChat().folds, id);
  const detail = isOpen ? children : preview;
  return (
    <>
      <button
        type="button"
        aria-expanded={isOpen}
        className={cx(styles.line, isTrouble && styles.failed)}
        onClick={toggle}
      >
        <Icon />
        {label}
        <ChevronRight className={cx(styles.chevron, styles.trailing)} />
      </button>
      {detail && <div className={styles.detail}>{detail}</div>}
    </>
  );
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

export function Stat({ diff }: { diff: string }) {
  const files = useMemo(() => parseDiff(diff), [diff]);
  const total = (side: "added" | "removed") => files.reduce((sum, file) => sum + file[side], 0);
  return <DiffStat added={total("added")} removed={total("removed")} />;
}

function CallLine({ step, isLive }: { step: Call; isLive: boolean }) {
  const { done, doing, subject } = describe(step);
  const hasFailed = isTrouble(step);
  const outcome = describeOutcome(step);
  const diff = step.result?.tool?.diff;
  const tail = hasFailed ? step.result?.text : step.liveOutput;
  const label = (
    <>
      <span className={styles.verb}>{isLive && !step.result ? doing : done}</span>{" "}
      <code className="truncate">{subject.slice(0, 200)}</code> {diff && <Stat diff={diff} />}
      {outcome && <span className={styles.outcome}>{outcome}</span>}
    </>
  );
  return (
    <Fold
      id={step.key}
      icon={hasFailed ? CircleX : (ICONS.get(step.name) ?? Wrench)}
      label={label}
      isTrouble={hasFailed}
      preview={tail && <CommandOutput output={tail} tail={TAIL_LINES} />}
    >
      <CallDetail step={step} />
    </Fold>
  );
}
