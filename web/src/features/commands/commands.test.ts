import { expect, test } from "vitest";
import { looksLikeCommand, namesIn } from "./commands";

test("a name may have digits, hyphens and underscores, and a path is not one", () => {
  const lines = ["/notes-2 now", "/web_search", "/a&&/b", "/etc/hosts is wrong", "a /b"];
  expect(lines.map(looksLikeCommand)).toEqual([true, true, true, false, false]);
});

test("every link of a chain is named", () => {
  expect(namesIn("/terminal make && /bin/ls && ls &&/Clear&& /new x")).toEqual(["terminal", "clear", "new"]);
});
