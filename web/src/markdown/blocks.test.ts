import { expect, it } from "vitest";
import { createSplitter } from "./blocks";

const PIECES = [
  "# Title",
  "### Deep",
  "Words\nand more\n===",
  "1. one\n\n2. two\n\n   inside",
  "- a\n- b",
  "```js\na\n\nb\n```",
  "    code\n\n    more",
  "| a | b |\n|---|---|\n| 1 | 2 |",
  "$$\na\n- b\n$$",
  "> quoted\nlazily",
  "[^1]: a note",
  "See [it].\r\n\r\nThen",
  '[it]: https://example.com\n"A title"',
];

it("splits a growing text as it would the whole", () => {
  for (const first of PIECES)
    for (const second of PIECES)
      for (const gap of ["\n", "\n\n"]) {
        const text = `## Start\n\n${first}${gap}${second}\n\nThe\n\nend`;
        const split = createSplitter();
        const parts = Array.from(text, (_, index) => text.slice(0, index + 1));
        expect(JSON.stringify(parts.map(split))).toBe(
          JSON.stringify(parts.map((it) => createSplitter()(it))),
        );
      }
}, 30_000);

it("reads finished blocks once, and starts again when the text is replaced", () => {
  const split = createSplitter();
  const [first] = split("One\n\nTwo\n\nThr");
  expect(split("One\n\nTwo\n\nThree")[0]).toBe(first);
  expect(split("Other").map(({ source }) => source)).toEqual(["Other\n"]);
});
