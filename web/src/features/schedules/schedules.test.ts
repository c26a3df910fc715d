import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { curlFor } from "./curl";
import { clockIn, formatDay, formatUntil } from "./times";
import { changesTo, typedIn, valuesOf } from "./values";

const now = Date.parse("2027-03-01T23:30:00Z");

test("a shell reads the command's address as one word, whatever it holds", () => {
  const url = "https://stoa.example/it's $HOME `id`/run";
  const script = `curl() { printf '%s\\n' "$@"; }; STOA_API_KEY='a key'; ${curlFor(url)}`;
  const words = execFileSync("sh", ["-c", script], { encoding: "utf8" }).split("\n");
  expect(words.slice(1, 6)).toEqual(["-X", "POST", url, "-H", "Authorization: Bearer a key"]);
});

test("days are those of the schedule's zone", () => {
  const soon = "2027-03-02T01:00:00Z";
  expect(formatDay(soon, clockIn("UTC", { now }))).toBe("Tomorrow");
  expect(formatDay(soon, clockIn("Asia/Tokyo", { now }))).toBe("Today");
  expect(clockIn("Mars/Olympus", { now }).timeZone).toBe("UTC");
});

test.each([
  [-5, "now"],
  [59, "in 59 min"],
  [60 * 47, "in 47 h"],
  [60 * 24 * 9, "in 9 days"],
  [60 * 24 * 430, "in 14 months"],
])("%i minutes ahead is %s", (minutes, words) => {
  expect(formatUntil(new Date(now + minutes * 60_000).toISOString(), { now })).toBe(words);
});

test("an edit sends only what differs, and null to clear", () => {
  const saved = valuesOf({ name: "Digest", schedule: "in 2 hours", skills: ["news"], repeat: 3 });
  expect(changesTo(saved, { schedule: "in 2 hours", skills: ["news"], repeat: null })).toEqual({
    repeat: null,
  });
});

test.each(["", "null", "5", "{", '{"other":1}'])("the draft %j holds nothing", (draft) => {
  expect(typedIn(draft)).toEqual({});
});
