import { expect, test } from "vitest";
import {
  ancestorsOf,
  decodePath,
  isWithin,
  nameOf,
  parentOf,
  printable,
  resolveLink,
  routeOf,
} from "./paths";

test("places come apart into folders and a name", () => {
  expect([parentOf("a/b/c.txt"), parentOf("a/b/"), parentOf("a"), parentOf("")]).toEqual([
    "a/b/",
    "a/",
    "",
    "",
  ]);
  expect([nameOf("a/b/"), nameOf("a/line\nbreak")]).toEqual(["b", "line\nbreak"]);
  expect(ancestorsOf("a/b/c.txt")).toEqual(["a/", "a/b/"]);
  expect([isWithin("a/b", "a/"), isWithin("ab/c", "a/"), isWithin("a.txt.bak", "a.txt")]).toEqual([
    true,
    false,
    false,
  ]);
});

test("any name survives the address", () => {
  const place = "50% #1?/a\\b %2F.txt";
  const { pathname } = new URL(routeOf("w", place), "http://stoa.example");
  expect(decodePath(pathname)).toBe(`/files/${place}`);
  expect(decodePath("100%")).toBe("100%");
});

test("links resolve from the file's folder, and never above the root", () => {
  expect(resolveLink("docs/a.md", "./img/a%20b.png?raw#top")).toBe("docs/img/a b.png");
  expect(resolveLink("docs/a.md", "../README.md")).toBe("README.md");
  expect(resolveLink("docs/a.md", "/src/")).toBe("src");
  expect(resolveLink("docs/a.md", "%2e%2e/../secret")).toBeUndefined();
});

test("a name cannot reverse itself", () => {
  expect(printable("photo\u202egnp.exe")).toBe("photo\ufffdgnp.exe");
});
