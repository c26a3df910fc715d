import type { Call } from "./rows";
import { argumentsOf } from "./tools";

/** A command is the same with another time limit, but not in another folder or merely started. */
function identityOf(step: Call): string {
  const { command, workdir, background } = argumentsOf(step);
  return step.name === "terminal"
    ? JSON.stringify([command, workdir, Boolean(background)])
    : `${step.name} ${step.call?.arguments}`;
}

/** Marks the failures among a turn's calls that were tried again and then succeeded. */
export function markMended(calls: Call[]): void {
  const failed = new Map<string, Call[]>();
  for (const step of calls) {
    const outcome = step.result?.tool?.outcome;
    if (outcome !== "failed" && (outcome !== "succeeded" || failed.size === 0)) continue;
    const identity = identityOf(step);
    const earlier = failed.get(identity) ?? [];
    if (outcome === "failed") failed.set(identity, [...earlier, step]);
    else for (const failure of earlier) failure.isMended = true;
  }
}
