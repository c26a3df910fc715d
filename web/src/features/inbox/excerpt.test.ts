import { expect, test } from "vitest";
import { excerptOf } from "./excerpt";

test.each([
  ["## Sales\n\n| Day | Sum |\n|:--|--:|\n| Mon | **3** |\n\nUp.", "Sales\nDay · Sum;\nMon · 3\nUp."],
  ["Day | Sum\n--- | ---\nMon | a \\| b", "Day · Sum;\nMon · a | b"],
  ["| Day | Sum |\r\n| - | - |\r\n| Mon | 3", "Day · Sum;\nMon · 3"],
  ["Above\n\n---\n\n- below", "Above\n- below"],
  ["Run `ls | wc` and see [this](https://example.com)", "Run ls | wc and see this"],
])("%j reads as plain text", (markdown, text) => expect(excerptOf(markdown)).toBe(text));
