export interface DiffLine {
  /** A `note` is not a line of the file: the gap between hunks, or a remark of the diff's own. */
  kind: "same" | "added" | "removed" | "note";
  text: string;
  oldNumber?: number;
  newNumber?: number;
  /** The part of `text` that differs from the line it replaces or is replaced by. */
  changed?: [start: number, end: number];
}

export interface FileDiff {
  path: string;
  added: number;
  removed: number;
  lines: DiffLine[];
}

const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const WORD = /[\p{L}\p{N}_]+|\s+|./gu;

/** Reads a unified diff. Hunks are counted out, since a removed `-- comment` looks just like a file header. */
export function parseDiff(diff: string): FileDiff[] {
  const files: FileDiff[] = [];
  let file: FileDiff | undefined;
  let oldPath = "";
  let [oldNumber, oldEnd, newNumber, newEnd] = [0, 0, 0, 0];

  for (const line of diff.replace(/\n$/, "").split(/\r?\n/)) {
    const text = line.slice(1);
    const hunk = HUNK_HEADER.exec(line);
    if (hunk) {
      file ??= startFile(files, "");
      if (file.lines.length > 0) file.lines.push({ kind: "note", text: "⋯" });
      [oldNumber, newNumber] = [Number(hunk[1]), Number(hunk[3])];
      [oldEnd, newEnd] = [oldNumber + Number(hunk[2] ?? 1), newNumber + Number(hunk[4] ?? 1)];
    } else if (line.startsWith("\\")) {
      file?.lines.push({ kind: "note", text: text.trim() });
    } else if (!file || (oldNumber >= oldEnd && newNumber >= newEnd)) {
      const path = line.slice(4).split("\t")[0] ?? "";
      if (line.startsWith("--- ")) oldPath = path;
      if (line.startsWith("+++ ")) file = startFile(files, pathOf(oldPath, path));
    } else if (line.startsWith("+")) {
      file.added += 1;
      file.lines.push({ kind: "added", text, newNumber: newNumber++ });
    } else if (line.startsWith("-")) {
      file.removed += 1;
      file.lines.push({ kind: "removed", text, oldNumber: oldNumber++ });
    } else {
      file.lines.push({ kind: "same", text, oldNumber: oldNumber++, newNumber: newNumber++ });
    }
  }
  for (const { lines } of files) markReplacements(lines);
  return files;
}

function startFile(files: FileDiff[], path: string): FileDiff {
  const file = { path, added: 0, removed: 0, lines: [] };
  files.push(file);
  return file;
}

/** Git writes `a/` and `b/` before the two paths; equal paths have no such prefix. */
function pathOf(before: string, after: string): string {
  if (before === after) return after;
  return after === "/dev/null" ? before.replace(/^a\//, "") : after.replace(/^b\//, "");
}

function markReplacements(lines: DiffLine[]) {
  let unpaired: DiffLine[] = [];
  for (const line of lines) {
    if (line.kind === "removed") unpaired.push(line);
    else if (line.kind === "same") unpaired = [];
    else if (line.kind === "added") {
      const removed = unpaired.shift();
      if (removed) markChangedWords(removed, line);
    }
  }
}

function markChangedWords(removed: DiffLine, added: DiffLine) {
  const before = removed.text.match(WORD) ?? [];
  const after = added.text.match(WORD) ?? [];
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head += 1;
  let tail = 0;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail += 1;

  const start = before.slice(0, head).join("");
  const end = before.slice(before.length - tail).join("");
  // Lines with nothing in common are easier to read unmarked.
  if ((start + end).trim() === "") return;
  for (const line of [removed, added]) line.changed = [start.length, line.text.length - end.length];
}
