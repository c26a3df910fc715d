import { expect } from "@playwright/test";
import { checkScreen } from "../support/screen";
import { test } from "../support/stack";
import { button, conversation, expectIdle, field, said, say, storedRequests } from "./support";

// It stands between the page and the network, so it is part of what is tested here.
test.use({ serviceWorkers: "allow" });

const isSending = (url: URL) => url.pathname.endsWith("/messages") && !url.search;

test("a chat catches up after a lost network, and each message is sent exactly once", async ({
  page,
  context,
  me,
  model,
}) => {
  model.on("story", { text: "Once upon a time there was a porch.", holdAfter: 3 });
  const { id } = await me.chat();
  await page.goto(`t/${id}`);
  await say(page, "Tell a story");
  await expect(conversation(page)).toContainText("Once upon a");

  await context.setOffline(true);
  // The page can hear of it before its requests are blocked, and open a stream that the imitation never cuts.
  await page.evaluate(() => dispatchEvent(new Event("offline")));
  const banner = page.getByText("Live updates are interrupted");
  await expect(banner).toBeVisible();
  model.release();
  for (const text of ["First", "Not this", "Second"]) await say(page, text);
  const unsent = said(page).filter({ hasText: "Not sent" });
  await expect(unsent).toHaveCount(3);
  await checkScreen(page, "chat-offline");
  await button(page, "Take back").nth(1).click();
  await expect(field(page)).toHaveValue("Not this");
  await context.setOffline(false);
  await expect(banner).toBeHidden();
  await expectIdle(page, 3);
  await expect(
    conversation(page).getByText("Once upon a time there was a porch.", { exact: true }),
  ).toBeVisible();

  // The request never leaves, and the page is reloaded.
  await page.route(isSending, (route) => route.abort());
  await say(page, "Third");
  await page.reload();
  await expect(said(page).filter({ hasText: "Not confirmed" })).toHaveText([/Third/]);
  await expect(button(page, "Take back")).toBeHidden();

  // The request arrives, and its answer is lost.
  await page.route(isSending, async (route) => {
    await route.fetch();
    await route.abort();
  });
  await expectIdle(page, 4);
  const repeated = page.waitForResponse((response) => isSending(new URL(response.url())));
  await page.unrouteAll({ behavior: "wait" });
  await page.reload();
  expect((await repeated).status()).toBe(202);

  const texts = ["Tell a story", "First", "Second", "Third"];
  await expect(said(page).getByRole("paragraph")).toHaveText(texts);
  expect((await storedRequests(me, id)).map(({ text }) => text)).toEqual(texts);
  expect(model.requests).toHaveLength(4);

  // A tab that is out of sight gives up its stream, and catches up when it is looked at again.
  const setHidden = (value: boolean) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, value);
  await page.clock.install();
  await setHidden(true);
  await page.clock.fastForward(31_000);
  await me.api.POST("/api/v1/sessions/{id}/messages", { params: { path: { id } }, body: { text: "Awake?" } });
  await expect.poll(() => model.requests.length).toBe(5);
  await expect(said(page)).toHaveCount(4);
  await setHidden(false);
  await expectIdle(page, 5);
});

test("the first load is light, and going back to a chat fetches nothing", { tag: "@full" }, async ({
  page,
  context,
  me,
  isMobile,
}) => {
  const [first, second] = [await me.chat("Apples"), await me.chat("Pears")];
  const protocol = await context.newCDPSession(page);
  await protocol.send("Network.enable");
  await protocol.send("Network.setCacheDisabled", { cacheDisabled: true });
  await protocol.send("Network.setBypassServiceWorker", { bypass: true });
  let [paths, bytes] = [[] as string[], 0];
  const headerBytes = new Map<string, number>();
  protocol.on("Network.responseReceived", ({ requestId, response }) =>
    headerBytes.set(requestId, response.encodedDataLength),
  );
  protocol.on("Network.requestWillBeSent", ({ request }) => paths.push(new URL(request.url).pathname));
  protocol.on("Network.loadingFinished", ({ requestId, encodedDataLength }) => {
    bytes += encodedDataLength - (headerBytes.get(requestId) ?? 0);
  });

  for (const [path, text] of [
    [`t/${first.id}`, "Hello from the scripted model."],
    ["", "Pears"],
  ] as const) {
    [paths, bytes] = [[], 0];
    await page.goto(path);
    await expect(page.getByRole("main").getByText(text)).toBeVisible();
    await expect(button(page, "Model: scripted")).toBeVisible();
    expect.soft(paths.length, paths.join("\n")).toBeLessThanOrEqual(20);
    expect.soft(bytes).toBeLessThanOrEqual(200_000);
  }
  await checkScreen(page, "chat-home");

  async function open(title: string) {
    await page.getByRole("region", { name: "Recent chats" }).getByRole("link", { name: title }).click();
    await expect(said(page)).toContainText([title]);
  }
  for (const title of ["Apples", "Pears"]) {
    await open(title);
    await page.goBack();
  }
  paths = [];
  await open("Apples");
  await expect(page).toHaveTitle("Apples · Stoa");
  expect(paths.filter((path) => /\/api\/v1\/(?!events)/.test(path))).toEqual([]);

  // What happened in a chat meanwhile is there on coming back.
  await me.api.POST("/api/v1/sessions/{id}/messages", {
    params: { path: second },
    body: { text: "And plums" },
  });
  await page.goBack();
  await open("Pears");
  await expectIdle(page, 2);

  if (!isMobile) return;
  await page.evaluate(() => {
    Object.defineProperty(visualViewport, "height", { value: 340 });
    visualViewport?.dispatchEvent(new Event("resize"));
  });
  const send = await button(page, "Send").boundingBox();
  expect(send && send.y + send.height, "Send is above the keyboard").toBeLessThanOrEqual(340);
  await expect(button(page, "Copy reply").last()).toBeInViewport();
});

test("behind a proxy that holds the stream back, one can still chat and approve", async ({
  page,
  me,
  model,
}) => {
  model.on("Tidy", { calls: [["terminal", { command: "rm -rf build" }]] }, { text: "Tidied." });
  model.on("Again", { calls: [["terminal", { command: "rm -rf cache" }]] }, { error: "Not today." });
  await page.route(
    (url) => url.pathname.endsWith("/api/v1/events"),
    () => {},
  );
  const { id } = await me.chat();
  await page.goto(`t/${id}`);
  await expect(page.getByText("Live updates are interrupted")).toBeVisible();
  await say(page, "Tidy up");
  await expect(button(page, "Allow once")).toBeEnabled();
  await page.context().setOffline(true);
  await expect(button(page, "Allow once")).toBeDisabled();
  await page.context().setOffline(false);
  await button(page, "Allow once").click();
  await expect(conversation(page)).toContainText("Tidied.");
  await expectIdle(page, 1);
  await checkScreen(page, "chat-polling");

  await page.goto("");
  await expect(page.getByText("Live updates are interrupted")).toBeVisible();
  await me.api.POST("/api/v1/sessions/{id}/messages", { params: { path: { id } }, body: { text: "Again" } });
  await button(page, "Allow once").click();
  const failure = page.getByRole("article", { name: /^Failed/ });
  await expect(failure.getByRole("button").first()).toBeEnabled();
  await failure.getByRole("link").first().click();
  await expect(conversation(page)).toContainText(/Not today.*A retry alone will not help/);
});

test("an upload that a proxy redirects to its own page ends the sign-in", { tag: "@full" }, async ({
  page,
  me,
}) => {
  const { id } = await me.chat();
  await page.goto(`t/${id}`);
  const attach = (name: string) =>
    page
      .locator("input[type=file]")
      .setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from("hi") });
  // Encoding an address must not pass for a redirect.
  await attach("Ana's café #1 (50%).txt");
  await say(page, "Read this");
  await expectIdle(page, 1);
  await expect(page.getByRole("dialog")).toBeHidden();

  await page.route(
    (url) => url.pathname.includes("/attachments"),
    (route) => route.fulfill({ status: 303, headers: { location: page.url() } }),
  );
  await attach("late.txt");
  await expect(page.getByRole("dialog").getByLabel("Password", { exact: true })).toBeVisible();
});
