import { useMemo } from "react";
import { guardUnload } from "@/features/files/edits";
import { useMe } from "@/features/users/useMe";
import { readDraft, useDraft, writeDraft } from "@/lib/drafts";

/** An unsaved change to one field of a profile or a memory, or to one file of a skill. */
export interface Edit {
  field: string;
  /** What the field held when the change began. If it holds something else now, someone has changed it too. */
  base: unknown;
  mine: unknown;
}

export const isSame = (one: unknown, other: unknown) => JSON.stringify(one) === JSON.stringify(other);

/** The edits once these fields have been set. One that is back at what is stored is no edit. */
export function withChanges(edits: Edit[], stored: Record<string, unknown>, changes: object): Edit[] {
  const changed = Object.entries(changes).map(([field, mine]) => {
    const earlier = edits.find((edit) => edit.field === field);
    return { field, mine, base: earlier ? earlier.base : stored[field] };
  });
  return [
    ...edits.filter(({ field }) => !Object.hasOwn(changes, field)),
    ...changed.filter(({ field, mine }) => !isSame(mine, stored[field])),
  ];
}

/** The edits once `sent` has been saved: only what was typed meanwhile, which now builds on it. */
export function afterSaving(edits: Edit[], sent: Edit[]): Edit[] {
  return edits.flatMap((edit) => {
    const saved = sent.find(({ field }) => field === edit.field);
    if (!saved) return [edit];
    return isSame(saved.mine, edit.mine) ? [] : [{ ...edit, base: saved.mine }];
  });
}

function parse(draft: string): Edit[] {
  try {
    return JSON.parse(draft).filter((edit: Edit) => typeof edit.field === "string");
  } catch {
    return [];
  }
}

const editedHere = new Set<string>();
// The browser's storage may be full or switched off.
guardUnload(() => [...editedHere].some(readDraft));

/** The unsaved changes to one thing. They are a draft, so they outlast leaving the page and a phone's sleep. */
export function useEdits(id: string) {
  const key = `${useMe().id}:edits:${id}`;
  const [draft] = useDraft(key);
  function update(change: (edits: Edit[]) => Edit[]) {
    const next = change(parse(readDraft(key)));
    editedHere.add(key);
    writeDraft(key, next.length > 0 ? JSON.stringify(next) : "");
  }
  return [useMemo(() => parse(draft), [draft]), update] as const;
}
