import { expect, it } from "vitest";
import { formatBytes, formatCost, formatDuration, formatTokens } from "./format";

it("rounds sizes into the next unit", () => {
  expect([0, 999, 1000, 1440, 23_400, 999_600].map(formatBytes)).toEqual([
    "0 B",
    "999 B",
    "1 kB",
    "1.4 kB",
    "23 kB",
    "1 MB",
  ]);
});

it("shortens token counts", () => {
  expect([950, 12_345, 999_999, 1_048_576].map(formatTokens)).toEqual(["950", "12.3k", "1M", "1.05M"]);
});

it("never shows a real cost as nothing", () => {
  expect([0, 0.00001, 0.0042, 1234.5].map(formatCost)).toEqual(["$0.00", "<$0.0001", "$0.0042", "$1,234.50"]);
});

it("gives durations in at most two units", () => {
  expect([3, 999, 59_600, 125_000, 4_330_000].map(formatDuration)).toEqual([
    "0.1 s",
    "1 s",
    "1 min",
    "2 min 5 s",
    "1 h 12 min",
  ]);
});
