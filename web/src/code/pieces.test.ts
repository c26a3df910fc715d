import { expect, test, vi } from "vitest";
import { HIGHLIGHTERS } from "./highlighters";
import { inPieces } from "./pieces";

const lines = (count: number) => Array.from({ length: count }, (_, n) => `let n${n} = ${n};\n`).join("");

test("only the last piece of growing source is coloured again", async () => {
  const highlight = vi.fn(await HIGHLIGHTERS.javascript());
  const colour = inPieces(highlight);
  colour(`${lines(60)}let`, true);
  highlight.mockClear();
  const pieces = colour(`${lines(60)}let last`, true);
  expect(highlight.mock.calls).toEqual([["let last"]]);
  expect(colour(`${lines(60)}let last`, false)).toEqual(pieces);
});

test("a comment that spans two pieces is right once the source is whole", async () => {
  const highlight = await HIGHLIGHTERS.javascript();
  const colour = inPieces(highlight);
  const source = `/*\n${lines(40)}*/`;
  expect(colour(source, true)).toHaveLength(2);
  expect(colour(source, false)).toEqual([highlight(source)]);
});
