import { expect, it } from "vitest";
import { MODEL_ADVICE } from "./advice";

it.each([
  ["model_unavailable", /retry .* may work.*another model/],
  ["model_refused", /will not help.*provider/],
  ["context_overflow", /will not help.*larger window/],
])("says whether a retry can help after %s, and what else can", (code, advice) => {
  expect(MODEL_ADVICE[code]).toMatch(advice);
});
