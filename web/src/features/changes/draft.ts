import { useMemo } from "react";
import type { Schemas } from "@/api";
import { useMe } from "@/features/users/useMe";
import { useDraft } from "@/lib/drafts";

type LineComment = Schemas["LineComment"];
export type Line = Omit<LineComment, "text">;

export const placeOf = ({ path, line, removed }: Line) =>
  `${path}, ${removed ? "removed line" : "line"} ${line}`;

/** The words count too, since another turn's diff has other lines under the same numbers. */
export const isSameLine = (a: Line, b: Line) =>
  a.line === b.line && a.path === b.path && a.removed === b.removed && a.quote === b.quote;

function parse(stored: string): LineComment[] {
  try {
    return JSON.parse(stored).filter((it: LineComment) => typeof it.text === "string");
  } catch {
    return [];
  }
}

/** A reviewer's note and line comments, which stay in this browser until they are sent. */
export function useReviewDraft(taskId: string) {
  const key = `${useMe().id}:review:${taskId}`;
  const [note, setNote] = useDraft(`${key}:note`);
  const [stored, setStored] = useDraft(`${key}:lines`);
  const all = useMemo(() => parse(stored), [stored]);
  const replace = (line: Line, ...others: LineComment[]) =>
    setStored((old) => {
      const next = [...parse(old).filter((it) => !isSameLine(it, line)), ...others];
      next.sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
      return next.length > 0 ? JSON.stringify(next) : "";
    });
  return {
    note,
    setNote,
    comments: useMemo(() => all.filter(({ text }) => text.trim()), [all]),
    textAt: (line: Line) => all.find((it) => isSameLine(it, line))?.text,
    write: (line: Line, text: string) => replace(line, { ...line, text }),
    remove: (line: Line) => replace(line),
    clear() {
      setNote("");
      setStored("");
    },
  };
}
