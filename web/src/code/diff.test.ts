import { expect, it } from "vitest";
import { parseDiff } from "./diff";

it("numbers lines and marks the words that changed", () => {
  expect(parseDiff("--- a/x.py\n+++ a/x.py\n@@ -4,2 +4,2 @@\n same\n-tax = 20;\n+tax = 0.2;\n")).toEqual([
    {
      path: "a/x.py",
      added: 1,
      removed: 1,
      lines: [
        { kind: "same", text: "same", oldNumber: 4, newNumber: 4 },
        { kind: "removed", text: "tax = 20;", oldNumber: 5, changed: [[6, 8]] },
        { kind: "added", text: "tax = 0.2;", newNumber: 5, changed: [[6, 9]] },
      ],
    },
  ]);
});

it("does not take changed lines for file headers", () => {
  const files = parseDiff("--- q.sql\n+++ q.sql\n@@ -1 +1 @@\n--- old\n+++ new\n");
  expect(files.map(({ lines }) => lines.map(({ text }) => text))).toEqual([["-- old", "++ new"]]);
});

it("reads git's diff of a new and a deleted file", () => {
  const files = parseDiff(
    "diff --git a/n b/n\n--- /dev/null\n+++ b/n\n@@ -0,0 +1 @@\n+x\n\\ No newline at end of file\n" +
      "diff --git a/d b/d\n--- a/d\n+++ /dev/null\n@@ -1,2 +0,0 @@\n-y\n-z\n",
  );
  expect(files.map(({ path, added, removed }) => [path, added, removed])).toEqual([
    ["n", 1, 0],
    ["d", 0, 2],
  ]);
});

it.each([
  ["return net * tax", "return round(net * tax, 2)", [], ["round(", ", 2)"]],
  ["let total = old name;", "const total = new title;", ["let", "old name"], ["const", "new title"]],
  ["import os", "def main():", [], []],
])("marks only what differs between %j and %j", (before, after, ...expected) => {
  const lines = parseDiff(`@@ -1 +1 @@\n-${before}\n+${after}\n`).flatMap((file) => file.lines);
  expect(lines.map(({ text, changed = [] }) => changed.map((range) => text.slice(...range)))).toEqual(
    expected,
  );
});
