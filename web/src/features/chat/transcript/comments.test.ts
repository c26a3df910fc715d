import { expect, test } from "vitest";
import type { Comment } from "@/features/comments/queries";
import { withComments } from "./comments";
import type { Row } from "./rows";

const row = (first: number, last = first): Row => ({
  kind: "steps",
  steps: [],
  isLive: false,
  key: `m${first}`,
  first,
  last,
});
const after = (after_number: number): Comment => ({
  id: `c${after_number}`,
  author_id: null,
  text: "",
  mentions: [],
  moved_to: null,
  after_number,
  created_at: "",
});
const ALL = { from: 0, to: Infinity };

test("a comment follows the row that it was written during, and takes its number", () => {
  const joined = withComments([row(1), row(2, 6), row(8)], [0, 1, 3, 9].map(after), ALL);
  expect(joined.map(({ key, first }) => `${key}@${first}`).join(" ")).toBe(
    "c0@1 m1@1 c1@1 m2@2 c3@6 m8@8 c9@8",
  );
});

test("comments among messages that are not loaded wait for them", () => {
  const joined = withComments([row(5), row(6)], [4, 5, 6, 7].map(after), { from: 5, to: 6 });
  expect(joined.map(({ key }) => key)).toEqual(["m5", "c5", "m6", "c6"]);
});
