type Range = [start: number, end: number];

export interface DiffLine {
  /** A `note` is not a line of the file: the gap between hunks, or a remark of the diff's own. */
  kind: "same" | "added" | "removed" | "note";
  text: string;
  oldNumber?: number;
  newNumber?: number;
  /** The parts of `text` that differ from the line it replaces or is replaced by. */
  changed?: Range[];
}

export interface FileDiff {
  path: string;
  added: number;
  removed: number;
  lines: DiffLine[];
}

const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const WORD = /[\p{L}\p{N}_]+|\s+|./gu;
/** For one pair of lines. Beyond it, all between their first and last difference is marked. */
const MAX_COMPARISONS = 10_000;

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
  const [inBefore, inAfter] = sharedWords(before, after);
  // Lines with next to nothing in common are easier to read unmarked.
  const letters = (words: string[]) => words.join("").replace(/\s/g, "").length;
  const shared = letters(before.filter((_, index) => inBefore.has(index)));
  if (shared === 0 || shared * 4 < Math.min(letters(before), letters(after))) return;
  removed.changed = rangesOutside(before, inBefore);
  added.changed = rangesOutside(after, inAfter);
}

/** The places, in each, of their longest common subsequence. */
function sharedWords(before: string[], after: string[]) {
  const shared = [new Set<number>(), new Set<number>()] as const;
  const keep = (a: number, b: number) => shared[0].add(a) && shared[1].add(b);
  let [head, endA, endB] = [0, before.length, after.length];
  for (; head < Math.min(endA, endB) && before[head] === after[head]; head++) keep(head, head);
  while (head < Math.min(endA, endB) && before[endA - 1] === after[endB - 1]) keep(--endA, --endB);
  if ((endA - head) * (endB - head) > MAX_COMPARISONS) return shared;

  const lengths = new Uint16Array((endA - head + 1) * (endB - head + 1));
  const cell = (a: number, b: number) => (a - head) * (endB - head + 1) + b - head;
  const from = (a: number, b: number) => lengths[cell(a, b)] ?? 0;
  for (let a = endA - 1; a >= head; a--)
    for (let b = endB - 1; b >= head; b--)
      lengths[cell(a, b)] =
        before[a] === after[b] ? from(a + 1, b + 1) + 1 : Math.max(from(a + 1, b), from(a, b + 1));
  for (let [a, b] = [head, head]; a < endA && b < endB; ) {
    if (before[a] === after[b]) keep(a++, b++);
    else if (from(a + 1, b) >= from(a, b + 1)) a++;
    else b++;
  }
  return shared;
}

/** Changes with only a space between them are one. */
function rangesOutside(words: string[], shared: Set<number>): Range[] {
  const ranges: Range[] = [];
  let [at, isJoined] = [0, false];
  for (const [index, word] of words.entries()) {
    const last = ranges.at(-1);
    if (shared.has(index)) isJoined &&= !word.trim();
    else {
      if (last && isJoined) last[1] = at + word.length;
      else ranges.push([at, at + word.length]);
      isJoined = true;
    }
    at += word.length;
  }
  return ranges;
}
