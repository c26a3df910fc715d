import { expect, test } from "vitest";
import { describeCost, scaleTop } from "./amounts";
import { daysIn, periods } from "./days";

test("an unknown price is never a zero", () => {
  expect(describeCost({ cost: null, unpriced_calls: 2 })).toBe("Unknown");
  expect(describeCost({ cost: 1.5, unpriced_calls: 2 })).toBe("$1.50 + unknown");
  expect(describeCost({ cost: 0, unpriced_calls: 1 })).toBe("$0.00 + unknown");
  expect(describeCost({ cost: null, unpriced_calls: 0 })).toBe("$0.00");
});

test("periods cross years and leap days", () => {
  expect(periods("2028-01-03")[1]).toMatchObject({ from: "2027-12-01", to: "2027-12-31" });
  expect(periods("2028-03-31")[1]).toMatchObject({ from: "2028-02-01", to: "2028-02-29" });
  expect(daysIn(periods("2028-03-02")[2])).toHaveLength(7);
  expect(daysIn({ from: "2028-02-28", to: "2028-03-01" })).toEqual([
    "2028-02-28",
    "2028-02-29",
    "2028-03-01",
  ]);
});

test("a scale ends at a round number that the highest bar fits under", () => {
  expect([0, 1, 4.2, 81, 1280].map(scaleTop)).toEqual([0, 1, 6, 100, 1600]);
  expect(scaleTop(0.0048)).toBeCloseTo(0.006, 9);
});
