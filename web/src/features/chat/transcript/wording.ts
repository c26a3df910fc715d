import { formatCount, formatDuration } from "@/lib/format";
import type { Call, Step } from "./rows";

export const isCall = (step: Step) => step.kind === "call";

export function isTrouble(step: Step): boolean {
  const outcome = isCall(step) && step.result?.tool?.outcome;
  return outcome === "failed" || outcome === "unknown";
}

/** What a person answered, or failed to, stays out of the fold. */
export function wasAsked(step: Step): boolean {
  const tool = isCall(step) ? step.result?.tool : undefined;
  return Boolean(tool?.verdict) || tool?.outcome === "denied";
}

const isLookUp = (step: Step) =>
  isCall(step) &&
  ["read_file", "search_files"].includes(step.name) &&
  step.result &&
  !isTrouble(step) &&
  !wasAsked(step);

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
  const { outcome, exit_code, duration_ms, verdict } = result.tool;
  const words = {
    succeeded: "",
    failed: "failed",
    cancelled: "stopped",
    unknown: "outcome unknown",
    denied: verdict ? "" : "no answer",
  };
  const took = duration_ms && duration_ms >= 1000 ? formatDuration(duration_ms) : "";
  return [exit_code ? `exit ${exit_code}` : words[outcome], took].filter(Boolean).join(" · ");
}
