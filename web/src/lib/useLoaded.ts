import { useEffect, useState } from "react";

type Load<T> = () => Promise<T>;

const loaded = new WeakMap<Load<unknown>, unknown>();

/** Fetches code before it is drawn, so that `useLoaded` has it at once. */
export async function preload<T>(load: Load<T>): Promise<T> {
  const result = await load();
  loaded.set(load, result);
  return result;
}

/**
 * Code fetched on demand. `load` must be the same function at every render. Unlike `React.lazy`, it
 * shows the result the moment it arrives, and lets the caller draw something useful until then.
 */
export function useLoaded<T>(load: Load<T> | undefined): { value?: T; error?: Error } {
  const [settled, setSettled] = useState<{ load: Load<T>; error?: Error }>();
  const value = load && (loaded.get(load) as T | undefined);
  const isMissing = value === undefined;

  useEffect(() => {
    if (!load || !isMissing) return;
    let isWanted = true;
    preload(load).then(
      () => isWanted && setSettled({ load }),
      (cause) =>
        isWanted && setSettled({ load, error: new Error("Part of the app could not be loaded.", { cause }) }),
    );
    return () => {
      isWanted = false;
    };
  }, [load, isMissing]);

  return { value, error: isMissing && settled?.load === load ? settled?.error : undefined };
}
