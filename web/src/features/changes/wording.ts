import type { Schemas } from "@/api";
import { formatBytes } from "@/lib/format";
import type { ChangedFile } from "./queries";

const LINK = "120000";

/** What there is to say about a file beside its lines, or in place of them. */
export function notesOn(file: ChangedFile): string[] {
  const { diff, added, removed, mode_before: before, mode_after: after } = file;
  const notes: string[] = [];
  if (before === LINK || after === LINK) {
    const isReplaced = before && after && before !== after;
    const replaced = after === LINK ? "It is now a symbolic link." : "It was a symbolic link.";
    notes.push(isReplaced ? replaced : "A symbolic link, shown as its target.");
  } else if (before && after && before !== after) {
    notes.push(`Its mode changed from ${before} to ${after}.`);
  }
  if (file.is_diff_left_out) return notes;
  if (typeof diff !== "string") {
    const sizes = [file.bytes_before, file.bytes_after].filter((bytes) => typeof bytes === "number");
    const why = Math.max(...sizes) > 2 ** 20 ? "Too large to compare" : "Not text";
    notes.push(`${why}: ${sizes.map(formatBytes).join(" → ")}.`);
  } else if (added + removed === 0 && notes.length === 0) {
    notes.push(file.kind === "modified" ? "No line differs." : "An empty file.");
  }
  return notes;
}

const OUTCOMES = { denied: "Not allowed", failed: "Failed", cancelled: "Stopped", unknown: "Unknown" };

export function outcomeOf({ outcome, exit_code }: Schemas["RanCommand"]) {
  if (typeof exit_code === "number" && outcome !== "cancelled")
    return { text: `exit ${exit_code}`, isGood: exit_code === 0 };
  if (!outcome) return { text: "Not finished" };
  return outcome === "succeeded"
    ? { text: "Done", isGood: true }
    : { text: OUTCOMES[outcome], isGood: false };
}
