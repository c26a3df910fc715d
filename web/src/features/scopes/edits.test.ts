import { expect, test } from "vitest";
import { afterSaving, withChanges } from "./edits";

test("an edit remembers what it began from, whatever is stored later", () => {
  const begun = withChanges([], { model: null }, { model: "a" });
  expect(withChanges(begun, { model: "theirs" }, { model: "b" })).toEqual([
    { field: "model", base: null, mine: "b" },
  ]);
});

test("a field that is set back is no edit, and the others stay", () => {
  const stored = { tools: ["file"], name: "a" };
  const both = withChanges([], stored, { tools: [], name: "b" });
  expect(withChanges(both, stored, { tools: ["file"] })).toEqual([{ field: "name", base: "a", mine: "b" }]);
});

test("what is typed during a save outlasts it", () => {
  const sent = [
    { field: "name", base: "a", mine: "b" },
    { field: "text", base: "", mine: "one" },
  ];
  const typed = withChanges(sent, { name: "a", text: "", other: 1 }, { text: "one two", other: 2 });
  expect(afterSaving(typed, sent)).toEqual([
    { field: "text", base: "one", mine: "one two" },
    { field: "other", base: 1, mine: 2 },
  ]);
});
