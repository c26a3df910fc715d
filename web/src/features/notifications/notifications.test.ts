import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { api } from "@/api";
import { shownChat } from "@/features/sessions/reading";
import { toast } from "@/ui";
import { hear } from "./arrivals";
import { deviceName, keyBytes } from "./device";
import { routeOf } from "./queries";

vi.mock("@/ui/toast");

let unread: object[] = [];

function arrive(more: object = {}) {
  const id = crypto.randomUUID();
  const created_at = new Date().toISOString();
  unread.unshift({ id, kind: "schedule_finished", title: "Digest", session_id: null, created_at, ...more });
  void hear(id, () => {});
  return id;
}

async function toasts() {
  await vi.advanceTimersByTimeAsync(30_000);
  return vi.mocked(toast).mock.calls.map(([message]) => message);
}

beforeEach(() => {
  unread = [];
  vi.useFakeTimers();
  vi.mocked(toast).mockClear();
  vi.spyOn(api, "GET").mockImplementation(async () => ({
    data: { items: unread },
    response: new Response(),
  }));
});
afterEach(() => vi.useRealTimers());

test("what follows a toast is counted into one more", async () => {
  arrive();
  await vi.advanceTimersByTimeAsync(1000);
  for (let count = 0; count < 20; count += 1) arrive();
  expect(await toasts()).toEqual(["Digest has run", "20 new notifications"]);
});

test("a retried delivery is not news", async () => {
  const id = arrive();
  arrive({ created_at: new Date(Date.now() - 600_000).toISOString() });
  await toasts();
  void hear(id, () => {});
  expect(await toasts()).toEqual(["Digest has run"]);
});

test("what is on screen already gives no toast", async () => {
  shownChat.set("open");
  arrive({ session_id: "open" });
  arrive({ kind: "approval", session_id: "listed in the inbox" });
  expect(await toasts()).toEqual([]);
});

test("a path stays inside the app", () => {
  expect(routeOf({ path: "/\\other.example" })).toBe("/other.example");
});

test.each([
  ["Mozilla/5.0 (Linux; Android 10; K) Chrome/130.0 Mobile Safari/537.36", 5, "Chrome on Android"],
  ["Mozilla/5.0 (Windows NT 10.0) Chrome/130.0 Safari/537.36 Edg/130.0", 0, "Edge on Windows"],
  ["Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) Version/18.0 Safari/605.1.15", 5, "Safari on iPad"],
  ["Unknown", 0, "A browser"],
])("%s is named", (userAgent, maxTouchPoints, name) => {
  expect(deviceName({ userAgent, maxTouchPoints })).toBe(name);
});

test("a key is read from base64url without padding", () => {
  expect([...keyBytes("-_8")]).toEqual([0xfb, 0xff]);
});
