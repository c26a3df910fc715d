import { act, renderHook } from "@testing-library/react";
import { expect, it } from "vitest";
import { daysAgo, formatAgo, formatDate, setTimeZone, useClock } from "./time";

const now = Date.parse("2026-03-30T00:30:00+02:00");
const berlin = { now, timeZone: "Europe/Berlin" };

it("counts days by the reader's midnights, across a change of the clocks", () => {
  expect(daysAgo("2026-03-28T23:45:00+01:00", berlin)).toBe(2);
  expect(daysAgo("2026-03-28T23:45:00+01:00", { now, timeZone: "Asia/Tokyo" })).toBe(1);
});

it("says how long ago, and takes a server's clock that runs ahead for now", () => {
  const minutesAgo = (minutes: number) => formatAgo(now - minutes * 60_000, berlin);
  expect([-3, 5, 120].map(minutesAgo)).toEqual(["Just now", "5 min ago", "Yesterday"]);
});

it("names the year only when it is another", () => {
  expect(formatDate("2026-01-05T12:00:00Z", berlin)).not.toContain("2026");
  expect(formatDate("2025-12-05T12:00:00Z", berlin)).toContain("2025");
});

it("falls back to the device's zone when the setting is unknown", () => {
  const { result } = renderHook(useClock);
  act(() => setTimeZone("Asia/Tokyo"));
  expect(result.current.timeZone).toBe("Asia/Tokyo");
  act(() => setTimeZone("Mars/Olympus"));
  expect(result.current.timeZone).toBeUndefined();
});
