import { describe, expect, test } from "vitest";
import { arrange, placesOf } from "./arrange";
import { chatsHref, filterFrom } from "./filter";
import { titleBeforeTags } from "./titles";

const clock = { now: Date.parse("2025-03-20T01:00:00Z"), timeZone: "UTC" };
const chat = (id: string, at: string, pinned = false) => ({ id, updated_at: `2025-${at}:00Z`, pinned });
const names = (entries: (string | { id: string })[]) =>
  entries.map((entry) => (typeof entry === "string" ? entry : entry.id));

describe("arrange", () => {
  const [a, b] = [chat("a", "03-20T00:30"), chat("b", "03-19T23:30")];

  test("puts pins first, then the newest, under calendar days", () => {
    const older = [chat("c", "03-13T00:00"), chat("d", "03-12T23:59"), chat("e", "01-05T12:00")];
    expect(names(arrange([...older, b, chat("p", "01-01T00:00", true), a], clock)).join()).toMatch(
      /^Pinned,p,Today,a,Yesterday,b,Previous 7 days,c,Previous 30 days,d,[^,]*2025[^,]*,e$/,
    );
  });

  test("counts days in the reader's zone, and takes a server that is ahead for today", () => {
    const entries = arrange([a, b, chat("soon", "03-21T00:00")], { ...clock, timeZone: "Asia/Tokyo" });
    expect(names(entries)).toEqual(["Today", "soon", "a", "b"]);
  });

  test("while held, lets in only the next page and the open chat", () => {
    const held = placesOf([a, b]);
    const now = [chat("new", "03-20T00:50"), chat("b", "03-20T00:40"), a, chat("paged", "03-19T10:00")];
    expect(names(arrange(now, clock, held))).toEqual(["Today", "a", "Yesterday", "b", "paged"]);
    expect(names(arrange(now, clock, held, "new")).slice(0, 3)).toEqual(["Today", "new", "a"]);
  });
});

test("only the tags at a title's end are cut off, and never all of it", () => {
  expect(titleBeforeTags({ title: "Fix #tax bug #42 #Q4", tags: ["tax", "q4"] })).toBe("Fix #tax bug #42");
  expect(titleBeforeTags({ title: "#tax #q4", tags: ["tax", "q4"] })).toBe("#tax");
  expect(titleBeforeTags({ title: null, tags: [] })).toBe("New chat");
});

test("a filter survives the address, and what is unknown there is ignored", () => {
  const filter = { project: "p", tag: "税&金", archived: true, kind: "api" } as const;
  expect(filterFrom(new URL(chatsHref(filter), "http://localhost").searchParams)).toEqual(filter);
  expect(chatsHref(filterFrom(new URLSearchParams("kind=odd&archived=no&tag=")))).toBe("/chats");
});
