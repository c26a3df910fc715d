// Local storage may be full, switched off or hold anything, so nothing here throws and every read is checked.

const PREFIX = "stoa:";

export function readStored<T>(key: string, isValid: (value: unknown) => value is T): T | undefined {
  try {
    const value: unknown = JSON.parse(localStorage.getItem(PREFIX + key) ?? "");
    return isValid(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** `undefined` removes the key. */
export function writeStored(key: string, value: unknown): void {
  try {
    if (value === undefined) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, JSON.stringify(value));
  } catch {
    // The caller still has the value in memory.
  }
}

export function removeStoredUnder(keyPrefix: string): void {
  try {
    for (const key of Object.keys(localStorage)) {
      if (key.startsWith(PREFIX + keyPrefix)) localStorage.removeItem(key);
    }
  } catch {
    // Without storage there is nothing to remove.
  }
}
