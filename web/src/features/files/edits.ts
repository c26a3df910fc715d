import { useMemo } from "react";
import { queryClient } from "@/api";
import { hasLeft } from "@/features/auth/leaving";
import { meQuery } from "@/features/users/queries";
import { readDraft, useDraft, writeDraft } from "@/lib/drafts";
import { createStore } from "@/lib/store";
import { isWithin } from "./paths";
import type { TextFormat } from "./text";

/** Unsaved changes to a file. They are a draft, so they outlast leaving the page and a phone's sleep. */
export interface Edit {
  text: string;
  format: TextFormat;
  /** The version that they were made to. */
  etag: string;
}

/** The files that this tab has unsaved changes to. */
export const unsavedFiles = createStore<readonly { workspaceId: string; path: string }[]>([]);

/** Has the browser ask before the tab is closed while `isAtRisk`. */
export function guardUnload(isAtRisk: () => boolean): void {
  addEventListener("beforeunload", (event) => isAtRisk() && !hasLeft.get() && event.preventDefault());
}

// The browser's storage may be full or switched off.
guardUnload(() => unsavedFiles.get().length > 0);

const keyOf = (workspaceId: string, path: string) =>
  `${queryClient.getQueryData(meQuery.queryKey)?.id}:file:${workspaceId}:${path}`;

function parse(draft: string): Edit | undefined {
  try {
    const edit = JSON.parse(draft);
    return typeof edit.text === "string" && edit.format ? edit : undefined;
  } catch {
    return undefined;
  }
}

export const readEdit = (workspaceId: string, path: string) => parse(readDraft(keyOf(workspaceId, path)));

export function useEdit(workspaceId: string, path: string): Edit | undefined {
  const [draft] = useDraft(keyOf(workspaceId, path));
  return useMemo(() => parse(draft), [draft]);
}

export function writeEdit(workspaceId: string, path: string, edit: Edit | undefined): void {
  writeDraft(keyOf(workspaceId, path), edit ? JSON.stringify(edit) : "");
  markUnsaved(workspaceId, path, edit !== undefined);
}

export function markUnsaved(workspaceId: string, path: string, isUnsaved: boolean): void {
  const others = unsavedFiles.get().filter((file) => file.workspaceId !== workspaceId || file.path !== path);
  const wasUnsaved = others.length < unsavedFiles.get().length;
  if (wasUnsaved !== isUnsaved) unsavedFiles.set(isUnsaved ? [...others, { workspaceId, path }] : others);
}

/** Has the changes at or under `from` follow it to `to`. Without `to`, they are dropped. */
export function moveEdits(workspaceId: string, from: string, to?: string): void {
  for (const { workspaceId: owner, path } of unsavedFiles.get()) {
    if (owner !== workspaceId || !isWithin(path, from)) continue;
    if (to) writeEdit(workspaceId, to + path.slice(from.length), readEdit(workspaceId, path));
    writeEdit(workspaceId, path, undefined);
  }
}
