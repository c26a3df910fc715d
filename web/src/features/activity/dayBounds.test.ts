import { expect, test } from "vitest";
import { startOfDay } from "./dayBounds";

test("a day begins where the reader is", () => {
  expect(startOfDay("2026-03-04", "UTC")).toBe("2026-03-04T00:00:00.000Z");
  expect(startOfDay("2026-03-04", "Asia/Kathmandu")).toBe("2026-03-03T18:15:00.000Z");
  expect(startOfDay("2026-03-04", "Pacific/Kiritimati")).toBe("2026-03-03T10:00:00.000Z");
  expect(startOfDay("2026-03-08", "America/New_York", 1)).toBe("2026-03-09T04:00:00.000Z");
  // That day began at one in the morning.
  expect(startOfDay("2018-11-04", "America/Sao_Paulo")).toBe("2018-11-04T03:00:00.000Z");
});
