import { useEffect, useState } from "react";
import { ApiError } from "@/api";
import { toast } from "@/ui";
import { useChange } from "@/ui/forms";
import { afterSaving, type Edit, isSame, useEdits, withChanges } from "./edits";

interface Subject<Values, Saved> {
  /** Names the draft. A skill's files share one, and each is edited as one field of it. */
  id: string;
  /** The first part of its queries' keys. */
  subject: string;
  stored: Values;
  /** Must name the version that `stored` came with, so that the server refuses it if that is out of date. */
  send(changes: Partial<Values>): Promise<Saved>;
  onSaved?(saved: Saved): void;
}

/** A field that someone else has changed as well. */
interface Clash extends Edit {
  theirs: unknown;
}

const valuesOf = (edits: Edit[]) => Object.fromEntries(edits.map(({ field, mine }) => [field, mine]));

/** Edits what others may be editing too. Their changes to other fields are taken in, and a clash is put to the person. */
export function useEditing<Values extends Record<string, unknown>, Saved>(subject: Subject<Values, Saved>) {
  const { id, stored, send, onSaved } = subject;
  const [all, update] = useEdits(id);
  const [isComparing, setIsComparing] = useState(false);

  const saving = useChange(
    [subject.subject],
    async (sent: Edit[]) => {
      try {
        return await send(valuesOf(sent) as Partial<Values>);
      } catch (error) {
        if (error instanceof ApiError && error.code === "changed") setIsComparing(true);
        throw error;
      }
    },
    (saved, sent) => {
      update((now) => afterSaving(now, sent));
      setIsComparing(false);
      onSaved?.(saved);
    },
  );

  const here = all.filter(({ field }) => Object.hasOwn(stored, field));
  const edits = here.filter(({ field, mine }) => !isSame(mine, stored[field]));
  // One's own save may come back through the event stream before its answer does.
  const clashes = (saving.isPending ? [] : edits)
    .map((edit): Clash => ({ ...edit, theirs: stored[edit.field] }))
    .filter(({ base, theirs }) => !isSame(base, theirs));

  // What is stored has come to say the same.
  useEffect(() => {
    if (edits.length < here.length && !saving.isPending)
      update((now) => withChanges(now, stored, valuesOf(here)));
  });

  function drop(dropped: Edit[]) {
    const others = (now: Edit[]) => now.filter(({ field }) => !dropped.some((it) => it.field === field));
    saving.reset();
    setIsComparing(false);
    update(others);
    if (dropped.length === 0) return;
    toast("Your changes were dropped", {
      label: "Undo",
      run: () => update((now) => [...others(now), ...dropped]),
    });
  }

  return {
    values: { ...stored, ...valuesOf(edits) } as Values,
    isUnsaved: edits.length > 0,
    isSaving: saving.isPending,
    hasSaved: saving.isSuccess,
    /** A clash says more than the refusal that revealed it. */
    error: clashes.length > 0 && (saving.error as ApiError | null)?.code === "changed" ? null : saving.error,
    clashes,
    isComparing: isComparing && clashes.length > 0,
    setIsComparing,
    change: (changes: Partial<Values>) => update((now) => withChanges(now, stored, changes)),
    save() {
      if (clashes.length > 0) setIsComparing(true);
      else if (!saving.isPending) saving.mutate(edits);
    },
    /** Replaces the version that is now known, and no later one. */
    keepMine() {
      setIsComparing(false);
      saving.mutate(edits);
    },
    takeTheirs: () => drop(edits.filter(({ field }) => clashes.some((it) => it.field === field))),
    discard: () => drop(edits),
  };
}

export type Editing<Values extends Record<string, unknown> = Record<string, unknown>> = ReturnType<
  typeof useEditing<Values, unknown>
>;
