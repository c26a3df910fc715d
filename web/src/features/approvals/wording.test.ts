import { expect, test } from "vitest";
import { revealed, timeLeft } from "./wording";

test("time left is rounded down, and never negative", () => {
  const shown = [-5, 59_999, 60_000, 7_199_000, 3 * 86_400_000].map(timeLeft);
  expect(shown).toEqual(["0 s left", "59 s left", "1 min left", "1 h left", "3 days left"]);
});

test("characters that hide or reorder a command are spelt out", () => {
  expect(revealed("ls\u202e\r\n\tné")).toBe("ls‹U+202E›‹U+000D›\n\tné");
});
