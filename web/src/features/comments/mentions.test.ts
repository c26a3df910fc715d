import { expect, test } from "vitest";
import { fitsTyped, mentionOf, openMention, splitAtMentions } from "./mentions";

const lee = { name: "Ann Lee", email: "al@x.org" };
const ann = { name: "Ann", email: "a+n@x.org" };
const jose = { name: "José Ruiz", email: "j@x.org" };

test("someone whose name fits another member is named by address", () => {
  const members = [lee, ann, jose];
  expect(members.map((it) => mentionOf(it, members))).toEqual(["@Ann Lee", "@a+n@x.org", "@José Ruiz"]);
});

test("a mention is open from its @ on, but not inside an address", () => {
  expect(openMention("Hi @")).toEqual({ start: 3, typed: "" });
  expect(openMention("@Ben and (@Ann L")).toEqual({ start: 10, typed: "Ann L" });
  for (const text of ["me@x", "2 @ 5", "@Ann\nand"]) expect(openMention(text)).toBeUndefined();
});

test("people are found by the start of any word, whatever the accents", () => {
  const found = (typed: string) => [lee, jose].filter((it) => fitsTyped(it, typed));
  expect(["jose", "LEE", "ann l", "nn", "Ann Lee "].map(found)).toEqual([[jose], [lee], [lee], [], []]);
});

test("the longest name is the one that is marked", () => {
  expect(splitAtMentions("@ann lee, @Annie, me@al and @a+n@x.org", [lee, ann])).toEqual([
    "",
    "@ann lee",
    ", @Annie, me@al and ",
    "@a+n@x.org",
    "",
  ]);
});
