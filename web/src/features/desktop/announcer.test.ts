import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { api } from "@/api";
import { createAnnouncer } from "./announcer";
import type { DesktopShell } from "./shell";

const notify = vi.fn<DesktopShell["notify"]>();
let listed: object[];
let hear: (id: string) => void;

function arrive(id: string, more: object = {}) {
  const created_at = new Date().toISOString();
  listed.unshift({
    id,
    kind: "approval",
    title: `Title ${id}`,
    text: "rm",
    path: "t/1",
    created_at,
    ...more,
  });
  hear(id);
}

async function shown() {
  await vi.runAllTimersAsync();
  return notify.mock.calls.map(([notification]) => notification);
}

const setFocus = (hasFocus: boolean) => vi.spyOn(document, "hasFocus").mockReturnValue(hasFocus);

beforeEach(() => {
  listed = [];
  notify.mockClear();
  hear = createAnnouncer({ notify, setCount: vi.fn() });
  setFocus(false);
  vi.useFakeTimers();
  vi.spyOn(api, "GET").mockImplementation(async () => ({
    data: { items: listed },
    response: new Response(),
  }));
});
afterEach(() => vi.useRealTimers());

test("each is shown once, oldest first, even if its open chat has read it", async () => {
  arrive("a");
  arrive("b", { read: true });
  await shown();
  hear("a");
  expect(await shown()).toEqual([
    { id: "a", title: "Title a", text: "rm", path: "t/1" },
    { id: "b", title: "Title b", text: "rm", path: "t/1" },
  ]);
});

test("what came while the window was in front is not shown when it changes later", async () => {
  setFocus(true);
  arrive("a");
  setFocus(false);
  hear("a");
  expect(await shown()).toEqual([]);
});

test("a change to an old one is not news", async () => {
  arrive("a", { created_at: new Date(Date.now() - 600_000).toISOString() });
  expect(await shown()).toEqual([]);
});

test("a burst is counted", async () => {
  for (const id of "abcd") arrive(id);
  expect(await shown()).toEqual([{ title: "4 new notifications", text: "", path: "notifications" }]);
});
