import { expect, test } from "vitest";
import { hrefOf, viewFrom, WHOLE } from "./view";

const CATEGORIES = ["Research/Web"];
const read = (href: string) => viewFrom(new URLSearchParams(href.split("?")[1]), CATEGORIES);

test("a view comes back from its address, which leaves out what is usual", () => {
  const view = { state: "unlocked", category: "Research/Web", sort: "name", order: "desc" } as const;
  expect(read(hrefOf(view))).toEqual(view);
  expect(hrefOf({ ...WHOLE, sort: "name", order: "asc" })).toBe("/achievements?sort=name");
});

test("values that the server would refuse are passed over", () => {
  expect(read("?state=won&category=Cooking&sort=luck&order=up")).toEqual(WHOLE);
});
