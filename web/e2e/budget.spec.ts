import { gzipSync } from "node:zlib";
import { expect, type Page, type Request } from "@playwright/test";
import { projectOf } from "./support/lists";
import { test } from "./support/stack";

const MAX_BYTES = 200_000;
const MAX_REQUESTS = 20;
/** Nothing announces the last request, so a load has ended when none has started for this long. */
const QUIET_MS = 1000;

// It copies the shell from the browser's cache after the load, and would hide requests from the count.
test.use({ serviceWorkers: "block" });
// Any setting gives it a server of its own, where other tests' people and models do not swell the answers.
test.use({ serverSettings: { STOA_LOG_FORMAT: "json" } });

/** What a body weighs on the wire, or would behind a proxy that compresses. The event stream has no end. */
async function gzippedBytes(request: Request): Promise<number> {
  if (new URL(request.url()).pathname.endsWith("/events")) return 0;
  const response = await request.response();
  if (!response || response.status() === 204) return 0;
  const isCompressed = response.headers()["content-encoding"] === "gzip";
  return isCompressed ? (await request.sizes()).responseBodySize : gzipSync(await response.body()).length;
}

async function expectWithinBudget(page: Page, path: string, shownWhenLoaded: string) {
  const requests: Request[] = [];
  let lastAt = 0;
  page.on("request", (request) => {
    requests.push(request);
    lastAt = Date.now();
  });
  await page.goto(path);
  await expect(page.getByRole("textbox", { name: "Message" })).toBeVisible();
  await expect(page.getByRole("main").getByText(shownWhenLoaded).first()).toBeVisible();
  await expect.poll(() => Date.now() - lastAt, { intervals: [100] }).toBeGreaterThan(QUIET_MS);

  const sizes = await Promise.all(requests.map(gzippedBytes));
  const bytes = sizes.reduce((sum, size) => sum + size);
  const account = requests.map((request, n) => `${sizes[n]}\t${request.url()}`).join("\n");
  process.stdout.write(`First load: ${bytes} gzipped bytes in ${requests.length} requests\n`);
  const origins = new Set(requests.map((request) => new URL(request.url()).origin));
  expect([...origins]).toEqual([new URL(page.url()).origin]);
  expect(requests.filter((request) => request.url().includes("/v1/events"))).toHaveLength(1);
  expect.soft(bytes, account).toBeLessThanOrEqual(MAX_BYTES);
  expect.soft(requests.length, account).toBeLessThanOrEqual(MAX_REQUESTS);
}

// The dearest case: someone with a project, and with more chats than the sidebar's first page holds.
test.beforeEach(async ({ me }) => {
  await projectOf(me, "Billing");
  await Promise.all(
    Array.from({ length: 55 }, (_, n) => me.chat(undefined, { title: `Weekly report ${n}` })),
  );
});

test("the first load of a new chat is within the budget", async ({ page }) => {
  await expectWithinBudget(page, "", "scripted");
});

test("the first load of a chat is within the budget", async ({ page, me, newPerson, model }) => {
  model.on("tax", { reasoning: "It is added.", text: "Tax is a **rate**:\n\n- multiply\n- then `round`" });
  // A teammate's, since their name takes one more request, and so does marking it as read.
  const ben = await newPerson("Ben");
  const project = await projectOf(ben, "Shop", [me, "editor"]);
  const chat = await ben.chat("Fix the tax bug", { project_id: project.id });
  await expectWithinBudget(page, `t/${chat.id}`, "multiply");
});
