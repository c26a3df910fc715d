import { expect, test } from "vitest";
import { chatsFound, pagesFound } from "./findings";
import { describe } from "./tools";

test.each([
  ["terminal", { command: "make", background: true }, "Started make"],
  ["process", { action: "kill", session_id: "proc_1" }, "Stopped proc_1"],
  ["memory", { target: "user" }, "Read its memory"],
  ["skill_view", { name: "notes", file_path: "a.md" }, "Read the skill notes/a.md"],
  ["web_extract", { urls: ["a.example", "b.example"] }, "Read a.example, b.example"],
  ["vision_analyze", { image_url: "data:image/png;base64,AAAA" }, "Looked at a picture"],
  ["cronjob", { action: "create", name: "Digest", schedule: "@daily" }, "Created a schedule: Digest, @daily"],
  ["cronjob", { action: "pause", job_id: "01a2ae72-36d8-7353-86b4-61df88f34803" }, "Paused a schedule"],
  ["cronjob", { action: "run", job_id: "Digest" }, "Ran a schedule: Digest"],
  ["cronjob", { action: "list" }, "Listed the schedules"],
  ["northstar_audit", { scope: "full" }, "Audited its instructions"],
  ["northstar_status", {}, "Read the last audit"],
  ["mcp_tracker_list", {}, "Used tracker_list"],
  ["terminal", { command: 5 }, "Used terminal"],
  ["vision_analyze", { image_url: { toString: 1 } }, "Used vision_analyze"],
  ["web_extract", { urls: [{ toString: 1 }] }, "Used web_extract"],
  ["read_file", null, "Used read_file"],
  ["constructor", {}, "Used constructor"],
])("%s with %j reads as words", (name, given, words) => {
  const { done, subject } = describe({ name, call: { id: "1", name, arguments: JSON.stringify(given) } });
  expect(`${done} ${subject}`.trim()).toBe(words);
});

test("only web addresses among search results become links", () => {
  const output = "1. Herons\nhttps://birds.example/h\nThey wade.\n\n2. Trap\njavascript:alert(1)\nNo.";
  expect(pagesFound(output)).toEqual([
    { title: "Herons", url: "https://birds.example/h", snippet: "They wade." },
  ]);
});

test("found chats lose their ids and their escapes", () => {
  const id = "01a2ae72-36d8-7353-86b4-61df88f34803";
  const output = `2026-01-02 "The \\"heron\\"" session_id=${id} message_id=${id} user: it: stands`;
  expect(chatsFound(output)).toEqual([{ id, title: 'The "heron"', snippet: "it: stands" }]);
});
