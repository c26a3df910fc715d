import { Fragment, type ReactNode, useEffect } from "react";
import { createStore, useStore } from "@/lib/store";

const shown = createStore<{ key: number; dialog: ReactNode } | null>(null);
let lastKey = 0;
const close = () => shown.set(null);

/** Opens a dialog that outlives its opener, which may be a menu's item or a row that moves away. */
export function showDialog(render: (close: () => void) => ReactNode): void {
  const key = ++lastKey;
  // A save that ends after its dialog was dismissed must not close the next one.
  shown.set({ key, dialog: render(() => shown.get()?.key === key && close()) });
}

export function DialogHost() {
  const current = useStore(shown);
  useEffect(() => {
    addEventListener("popstate", close);
    return () => removeEventListener("popstate", close);
  }, []);
  return current && <Fragment key={current.key}>{current.dialog}</Fragment>;
}
