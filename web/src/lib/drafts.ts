import { type SetStateAction, useCallback, useSyncExternalStore } from "react";
import { readStored, removeStoredUnder, writeStored } from "./storage";
import { createStore } from "./store";

const isText = (value: unknown) => typeof value === "string";

// The truth for this tab, so that typing works even when storage does not.
const drafts = createStore<ReadonlyMap<string, string>>(new Map());

// Another tab has changed or sent a draft, so storage is read again.
addEventListener("storage", ({ key }) => {
  const others = [...drafts.get()].filter(([name]) => key !== null && !key.endsWith(`:draft:${name}`));
  drafts.set(new Map(others));
});

export function readDraft(key: string): string {
  return drafts.get().get(key) ?? readStored(`draft:${key}`, isText) ?? "";
}

export function writeDraft(key: string, text: string): void {
  writeStored(`draft:${key}`, text || undefined);
  drafts.set(new Map(drafts.get()).set(key, text));
}

/** For signing out on purpose: the next person at this browser should not read them. */
export function clearDrafts(): void {
  removeStoredUnder("draft:");
  drafts.set(new Map());
}

/** Text that outlives a reload. Put the person's id in `key`, since people may share a browser. */
export function useDraft(key: string): [string, (change: SetStateAction<string>) => void] {
  const text = useSyncExternalStore(drafts.subscribe, () => readDraft(key));
  const setText = useCallback(
    (change: SetStateAction<string>) =>
      writeDraft(key, typeof change === "string" ? change : change(readDraft(key))),
    [key],
  );
  return [text, setText];
}
