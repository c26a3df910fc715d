import { useMemo, useSyncExternalStore } from "react";
import type { Store } from "@/lib/store";
import type { ChatState, Live } from "./reducer";

/** A chat without what is being streamed. */
export type Settled = Omit<ChatState, "live"> & { live?: Pick<Live, "runId"> };

const differs = (a: Settled, b: Settled) =>
  a.live?.runId !== b.live?.runId ||
  (Object.keys(a) as (keyof Settled)[]).some((key) => key !== "live" && a[key] !== b[key]);

/** Arriving words do not draw the caller again. */
export function useSettled(store: Store<ChatState>): Settled {
  const get = useMemo(() => {
    let last = store.get();
    return () => {
      if (differs(last, store.get())) last = store.get();
      return last;
    };
  }, [store]);
  return useSyncExternalStore(store.subscribe, get);
}
