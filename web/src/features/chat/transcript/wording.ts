import { formatCount, formatDuration } from "@/lib/format";
import type { Call, Step } from "./rows";

/** For each tool: the verb when it is done, the verb while it runs, and the argument that it acts on. */
const TOOLS = new Map([
  ["read_file", ["Read", "Reading", "path"]],
  ["write_file", ["Wrote", "Writing", "path"]],
  ["patch", ["Edited", "Editing", "path"]],
  ["search_files", ["Searched for", "Searching for", "pattern"]],
  ["terminal", ["Ran", "Running", "command"]],
]);

function argumentOf({ call }: Call, name: string): string {
  try {
    const value: unknown = JSON.parse(call?.arguments ?? "")[name];
    return typeof value === "string" ? value : "";
  } catch {
    // Models do send broken JSON, and the step's result says so.
    return "";
  }
}

export function describe(step: Call): { done: string; doing: string; subject: string } {
  const [done = "Used", doing = "Using", argument] = TOOLS.get(step.name) ?? [];
  const subject = argument && argumentOf(step, argument);
  return subject ? { done, doing, subject } : { done: "Used", doing: "Using", subject: step.name };
}

export const isCall = (step: Step) => step.kind === "call";

export function isTrouble(step: Step): boolean {
  const outcome = isCall(step) && step.result?.tool?.outcome;
  return outcome === "failed" || outcome === "unknown";
}

const isLookUp = (step: Step) =>
  isCall(step) && ["read_file", "search_files"].includes(step.name) && step.result && !isTrouble(step);

/** Neighbouring reads and searches share a line. Edits, commands and failures never do. */
export function linesOf(steps: Step[]): [Step, ...Step[]][] {
  const lines: [Step, ...Step[]][] = [];
  for (const step of steps) {
    const line = lines.at(-1);
    if (line && isLookUp(line[0]) && isLookUp(step)) line.push(step);
    else lines.push([step]);
  }
  return lines;
}

/** "Read 6 files, searched twice". */
export function describeLookUps(steps: Step[]): string {
  const reads = steps.filter((step) => isCall(step) && step.name === "read_file").length;
  const searches = steps.length - reads;
  const times = ["", "once", "twice"][searches] ?? `${searches} times`;
  if (reads === 0) return `Searched ${times}`;
  return `Read ${formatCount(reads, "file")}${times && `, searched ${times}`}`;
}

/** "14 steps · 48 s". */
export function summarise(steps: Step[]): string {
  const calls = steps.filter(isCall);
  const spent = Date.parse(calls.at(-1)?.result?.created_at ?? "") - Date.parse(calls[0]?.since ?? "");
  return [formatCount(calls.length, "step"), spent > 0 && formatDuration(spent)].filter(Boolean).join(" · ");
}

/** "exit 1 · 4 s". */
export function describeOutcome({ result }: Call): string {
  if (!result?.tool) return "";
  const { outcome, exit_code, duration_ms } = result.tool;
  const words = { succeeded: "", failed: "failed", cancelled: "stopped", unknown: "outcome unknown" };
  const took = duration_ms && duration_ms >= 1000 ? formatDuration(duration_ms) : "";
  return [exit_code ? `exit ${exit_code}` : words[outcome], took].filter(Boolean).join(" · ");
}
