import {
  Check,
  CircleAlert,
  CircleDashed,
  CircleStop,
  Hourglass,
  type LucideIcon,
  MessageCircleQuestion,
  ShieldAlert,
} from "lucide-react";
import { describe } from "@/features/chat/transcript/tools";
import { plainText } from "@/markdown/parse";
import type { Task } from "../queries";

interface LiveLine {
  /** Without one, a spinner. */
  icon?: LucideIcon;
  tone?: "warn" | "danger";
  text: string;
}

/** What the agent is doing, what it needs, or what came of it. */
export function liveLine(task: Task): LiveLine {
  const { state, asks, step, blocked_by, goal } = task;
  if (asks && state === "needs_answer")
    return asks.kind === "question"
      ? { icon: MessageCircleQuestion, tone: "warn", text: `Asks: ${asks.subject}` }
      : { icon: ShieldAlert, tone: "warn", text: `Needs approval: ${asks.subject}` };
  if (state === "queued")
    return { icon: Hourglass, text: blocked_by ? `Waits for “${blocked_by.title}”` : "Queued" };
  if (state === "running") {
    const words = step && describe({ name: step.name, call: step });
    return { text: words ? `${words.doing} ${words.subject}` : "Working" };
  }
  if (state === "failed")
    return { icon: CircleAlert, tone: "danger", text: task.error ? `Failed: ${task.error}` : "Failed" };
  if (state === "stopped") {
    const reason = goal?.status === "paused" && goal.paused_reason;
    return { icon: CircleStop, tone: "warn", text: reason ? `Stopped: ${reason}` : "Stopped" };
  }
  if (task.has_result) return { icon: Check, text: task.result ? plainText(task.result) : "Finished" };
  return task.run_id
    ? { icon: CircleStop, text: "Not finished" }
    : { icon: CircleDashed, text: "Not started" };
}

export function goalTurn({ goal, goal_turns }: Task): string | undefined {
  if (goal_turns) return "Goal";
  if (!goal || goal.status === "done") return undefined;
  return `Turn ${goal.turns_used + (goal.status === "active" ? 1 : 0)} of ${goal.max_turns}`;
}

/** "now", "4 min", "3 h", "2 d". */
export function timeSince(since: string, now: number): string {
  const minutes = Math.floor((now - new Date(since).getTime()) / 60_000);
  if (minutes < 60) return minutes < 1 ? "now" : `${minutes} min`;
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / (24 * 60))} d`;
}
