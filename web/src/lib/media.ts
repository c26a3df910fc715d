import { useSyncExternalStore } from "react";
import { createStore, type Store } from "./store";

// One listener for each query, however many components ask.
const watched = new Map<string, Store<boolean>>();

export function watchMedia(query: string): Store<boolean> {
  const known = watched.get(query);
  if (known) return known;
  const list = matchMedia(query);
  const store = createStore(list.matches);
  list.addEventListener("change", () => store.set(list.matches));
  watched.set(query, store);
  return store;
}

export function useMediaQuery(query: string): boolean {
  const { subscribe, get } = watchMedia(query);
  return useSyncExternalStore(subscribe, get);
}

/** One pane at a time. Style sheets say `(width < 720px)`. */
export const useIsPhone = () => useMediaQuery("(width < 720px)");

/** Room for the side panel beside the page. */
export const useIsWide = () => useMediaQuery("(width >= 1200px)");

/** No hover, and probably an on-screen keyboard. */
export const useIsTouch = () => useMediaQuery("(pointer: coarse)");
