import { CHANNEL_LABELS } from "@/features/notifications/wording";
import { formatCount } from "@/lib/format";
import type { Firing, Schedule } from "./queries";

export const keepLabel = (days: number | null) => (days === null ? "For ever" : formatCount(days, "day"));

export function deliverLabel(deliver: Schedule["deliver"]): string {
  if (deliver === null) return "As the owner's settings say";
  return deliver.map((channel) => CHANNEL_LABELS[channel]).join(", ") || "Nowhere";
}

/** Why a schedule paused itself, and what to do about it. */
export function pauseOf({ paused_reason, failures }: Schedule): [title: string, advice: string] | undefined {
  if (paused_reason === "failures")
    return [`Paused after ${formatCount(failures, "failure")} in a row`, "Mend the cause, then resume it."];
  if (paused_reason === "access_lost")
    return ["Paused because its owner lost access", "Whoever resumes it becomes its owner."];
  if (paused_reason === "workspace_gone")
    return ["Paused because its workspace is gone", "Choose another one, then resume it."];
  if (paused_reason === "profile_gone")
    return ["Paused because its profile is gone", "Choose another one, then resume it."];
  if (paused_reason === "internal")
    return ["Paused because Stoa could not start it", "The worker's log has the reason."];
  return undefined;
}

/** The times that passed without a run of their own. */
export function gapsOf({ missed, skipped }: Firing, since: string | undefined): string[] {
  return [
    missed > 0 &&
      `${formatCount(missed, "earlier time")} missed while Stoa was down${since ? ` (from ${since})` : ""}.`,
    skipped > 0 && `${formatCount(skipped, "later time")} skipped while this was still running.`,
  ].filter((line) => line !== false);
}

export function fixRequest({ name }: Schedule, error: string | null): string {
  return [
    `This run of the schedule “${name}” failed${error ? `:\n\n${error}` : "."}`,
    "Find out why. If the schedule is at fault, mend it with the cronjob tool and tell me what you changed. If it is something that only I can mend, tell me what to do.",
  ].join("\n\n");
}
