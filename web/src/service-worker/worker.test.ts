import { beforeEach, expect, test, vi } from "vitest";

const ROOT = "https://stoa.example/team/";
const listeners = new Map<string, (event: object) => void>();
const showNotification = vi.fn();
const openWindow = vi.fn();
let tabs: ReturnType<typeof tabAt>[] = [];

const tabAt = (path: string) => ({ url: ROOT + path, postMessage: vi.fn(), focus: vi.fn() });

vi.stubGlobal("BUILD", { shell: [], assets: [] });
vi.stubGlobal("self", {
  registration: { scope: ROOT, showNotification },
  clients: { matchAll: async () => tabs, openWindow },
  addEventListener: listeners.set.bind(listeners),
});
await vi.importActual("./worker");

const dispatch = (type: string, event: object) =>
  new Promise((waitUntil) => listeners.get(type)?.({ ...event, waitUntil }));
const push = (text: string) => dispatch("push", { data: { json: () => JSON.parse(text) } });
const press = (path: string) =>
  dispatch("notificationclick", { notification: { data: { id: "1", path }, close() {} } });

beforeEach(() => {
  vi.clearAllMocks();
  tabs = [];
});

test.each(["not JSON", "null", '{"title":5}'])("the push %j is still shown", async (text) => {
  await push(text);
  const data = { id: "", path: "notifications" };
  expect(showNotification).toHaveBeenCalledWith("Stoa", expect.objectContaining({ data }));
});

test.each([
  ["t/42", `${ROOT}t/42`],
  ["../elsewhere", ROOT],
  ["https://other.example/", `${ROOT}https://other.example/`],
])("without a tab, %s opens one inside the app", async (path, url) => {
  await press(path);
  expect(openWindow).toHaveBeenCalledWith(url);
});

test("the tab that shows the page already is preferred", async () => {
  tabs = [tabAt("board"), tabAt("t/42")];
  await press("t/42");
  expect(tabs.map(({ focus }) => focus.mock.calls.length)).toEqual([0, 1]);
  expect(tabs[1]?.postMessage).toHaveBeenCalledWith({ id: "1", path: "t/42" });
  expect(openWindow).not.toHaveBeenCalled();
});
