import { expect, it, vi } from "vitest";
import { api, queryClient } from "@/api";
import { invalidateFor } from "./invalidation";
import { startPolling } from "./polling";

it("refreshes only while the server answers and the tab is in view, until it is stopped", async () => {
  vi.useFakeTimers();
  const ask = vi.spyOn(api, "GET").mockResolvedValue({ data: {}, response: new Response() });
  const hidden = vi.spyOn(document, "hidden", "get").mockReturnValue(false);
  const refresh = vi.fn();
  const stop = startPolling(refresh);
  await vi.advanceTimersByTimeAsync(3000);
  expect(refresh).toHaveBeenCalledTimes(2);

  ask.mockRejectedValueOnce(new Error("No answer"));
  await vi.advanceTimersByTimeAsync(3000);
  hidden.mockReturnValue(true);
  await vi.advanceTimersByTimeAsync(3000);
  expect(refresh).toHaveBeenCalledTimes(2);

  hidden.mockReturnValue(false);
  await vi.advanceTimersByTimeAsync(3000);
  stop();
  await vi.advanceTimersByTimeAsync(9000);
  expect(refresh).toHaveBeenCalledTimes(3);
});

it("leaves alone what the server asks of other services", () => {
  const subjects = ["sessions", "approvals", "registry", "discovery"];
  for (const subject of subjects) queryClient.setQueryData([subject], {});
  invalidateFor({ type: "resync", isPoll: true });
  const stale = subjects.filter((subject) => queryClient.getQueryState([subject])?.isInvalidated);
  expect(stale).toEqual(["sessions", "approvals"]);
});
