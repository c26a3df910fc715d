import { QueryObserver } from "@tanstack/react-query";
import { afterEach, expect, it, vi } from "vitest";
import { queryClient } from "@/api";
import { invalidateFor } from "./invalidation";

afterEach(() => {
  vi.useRealTimers();
  queryClient.clear();
});

it.each([
  ["is the first", undefined, true],
  ["replaces an answer", "older", true],
  ["nothing on screen wants any more", "older", false],
])("loses no change to a fetch that %s", async (_, initialData, enabled) => {
  vi.useFakeTimers();
  let onServer = "old";
  function queryFn() {
    const answer = onServer;
    return new Promise<string>((resolve) => setTimeout(() => resolve(answer), 1000));
  }
  const options = { queryKey: ["approvals", "chat"], queryFn, initialData };
  const observer = new QueryObserver(queryClient, options);
  const leave = observer.subscribe(() => {});
  void observer.refetch();
  observer.setOptions({ ...options, enabled });

  onServer = "new";
  invalidateFor({ type: "change", kind: "approval", id: "chat" });
  await vi.runOnlyPendingTimersAsync();
  observer.setOptions(options);
  await vi.advanceTimersByTimeAsync(2000);

  expect(observer.getCurrentResult().data).toBe("new");
  leave();
});
