import { useEffect } from "react";
import { useLocation } from "wouter";
import { messageOf } from "@/api/errors";
import { createStore, useStore } from "@/lib/store";
import { Banner } from "@/ui";

const failure = createStore<{ text: string; at: string } | null>(null);

/** Runs an action that has no form to fail in. `failed` is a sentence, shown with the reason below the header. */
export async function attempt(failed: string, action: () => Promise<unknown>): Promise<void> {
  failure.set(null);
  try {
    await action();
  } catch (error) {
    failure.set({ text: `${failed} ${messageOf(error)}`, at: location.pathname });
  }
}

export function FailedAttemptBanner() {
  const current = useStore(failure);
  const [route] = useLocation();
  // biome-ignore lint/correctness/useExhaustiveDependencies: it is about the page where it happened
  useEffect(() => {
    if (failure.get()?.at !== location.pathname) failure.set(null);
  }, [route]);
  if (!current) return null;
  return (
    <Banner bar tone="danger" onDismiss={() => failure.set(null)}>
      {current.text}
    </Banner>
  );
}
