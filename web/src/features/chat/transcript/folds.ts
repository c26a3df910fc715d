import { useSyncExternalStore } from "react";
import type { Store } from "@/lib/store";

/** What the reader has opened. It is kept outside the rows, which come and go as the chat scrolls. */
export interface Folds {
  all: boolean;
  chosen: Record<string, boolean>;
}

export function setOpen(folds: Store<Folds>, keys: string[], isOpen: boolean): void {
  const { all, chosen } = folds.get();
  folds.set({ all, chosen: { ...chosen, ...Object.fromEntries(keys.map((key) => [key, isOpen])) } });
}

/** Whether all of these are open, and a way to open or close them together. */
export function useFold(folds: Store<Folds>, keys: string[], startsOpen = false): [boolean, () => void] {
  const isOpen = useSyncExternalStore(folds.subscribe, () =>
    keys.every((key) => folds.get().chosen[key] ?? (startsOpen || folds.get().all)),
  );
  return [isOpen, () => setOpen(folds, keys, !isOpen)];
}
