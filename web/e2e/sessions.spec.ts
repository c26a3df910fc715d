import { readFile } from "node:fs/promises";
import { expect, type Locator, type Page } from "@playwright/test";
import { chatList, choose, chooseFor, openMenu, outline, projectOf, rowOf } from "./support/lists";
import { PLAIN_REPLY } from "./support/model";
import { checkScreen } from "./support/screen";
import { body, type Person, test } from "./support/stack";

const HOSTILE = '<img src=x onerror="alert(1)"> and a title that goes on for far longer than any row is wide';
const DAY_MS = 86_400_000;

const send = (person: Person, id: string, text: string) =>
  person.api.POST("/api/v1/sessions/{id}/messages", { params: { path: { id } }, body: { text } });

async function drop(page: Page, name: string, text: string) {
  const dataTransfer = await page.evaluateHandle(
    (file) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([file.text], file.name));
      return transfer;
    },
    { name, text },
  );
  await page.getByRole("main").dispatchEvent("dragover", { dataTransfer });
  await expect(page.getByText("Drop an exported chat")).toBeVisible();
  await page.getByRole("main").dispatchEvent("drop", { dataTransfer });
}

async function swipe(page: Page, row: Locator, distance: number) {
  const box = await row.boundingBox();
  if (!box) throw new Error("The row is not on screen.");
  const input = await page.context().newCDPSession(page);
  const at = (part: number) => [{ x: 150 + distance * part, y: box.y + 12 }];
  await input.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: at(0) });
  for (const part of [0.25, 0.5, 0.75, 1]) {
    await input.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: at(part) });
  }
  await input.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
}

test("chats are renamed, pinned, archived, duplicated and deleted", async ({ page, me }) => {
  await page.goto("chats");
  await expect(page.getByText("No chats yet")).toBeVisible();
  await checkScreen(page, "chats-empty");

  await me.chat("Fix the tax bug");
  await me.chat(undefined, { title: HOSTILE });
  const rows = outline(chatList(page));
  await expect(rows).toHaveText(["Today", HOSTILE, "Fix the tax bug"]);

  await openMenu(page, "Fix the tax bug");
  await checkScreen(page, "chats-menu");
  await choose(page, "Rename");
  const title = page.getByRole("textbox", { name: "Title" });
  await title.fill("  ");
  await title.press("Enter");
  await expect(page.getByRole("dialog").getByRole("alert")).toBeVisible();
  await checkScreen(page, "chats-rename");
  await title.fill("Tax rate #billing");
  await title.press("Enter");
  await expect(rows).toHaveText(["Today", HOSTILE, "Tax rate"]);

  await chooseFor(page, "Tax rate", "Pin");
  await expect(rows).toHaveText(["Pinned", "Tax rate", "Today", HOSTILE]);
  await chooseFor(page, HOSTILE, "Archive");
  await expect(rows).toHaveText(["Pinned", "Tax rate"]);
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(rows).toHaveText(["Pinned", "Tax rate", "Today", HOSTILE]);

  await page.route("**/pin", (route) => route.abort());
  await chooseFor(page, HOSTILE, "Pin");
  await expect(page.getByRole("alert")).toContainText("The chat was not pinned.");
  await expect(rows).toHaveText(["Pinned", "Tax rate", "Today", HOSTILE]);

  await chooseFor(page, "Tax rate", "Duplicate");
  await expect(page.getByRole("heading", { level: 1 })).toContainText("(copy)");
  await expect(page.getByRole("main").getByText(PLAIN_REPLY)).toBeVisible();
  await page.getByRole("button", { name: "Chat actions" }).click();
  await choose(page, "Delete");
  await page.getByRole("button", { name: "Delete chat" }).click();
  await expect(page).not.toHaveURL(/\/t\//);
  await page.goto("chats");
  await expect(rows).toHaveText(["Pinned", "Tax rate", "Today", HOSTILE]);
});

test("filters live in the address, and a long list pages with its pins on top", { tag: "@full" }, async ({
  page,
  me,
  server,
}) => {
  const oldest = await me.chat(undefined, { title: "Oldest" });
  await me.api.PUT("/api/v1/sessions/{id}/pin", { params: { path: oldest } });
  await me.chat(undefined, { title: "Second oldest" });
  await Promise.all(
    Array.from({ length: 52 }, (_, n) => me.chat(undefined, { title: `Weekly report ${n}` })),
  );
  const project = await projectOf(me, "Billing");
  await me.chat(undefined, { title: "Invoices #tax #q4", project_id: project.id });
  await me.chat(undefined, { title: "Receipts #Tax" });
  const shelved = await me.chat(undefined, { title: "Shelved" });
  await me.api.PATCH("/api/v1/sessions/{id}", { params: { path: shelved }, body: { archived: true } });
  const { key } = body(await me.api.POST("/api/v1/api-keys", { body: { name: "Script" } }));
  await fetch(`${server.url}v1/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${key}` },
    body: JSON.stringify({ model: "stoa", messages: [{ role: "user", content: "From a script" }] }),
  });

  await page.goto("chats");
  const rows = outline(chatList(page));
  await expect(rows.nth(1)).toHaveText("Oldest");
  await expect(rows).toHaveCount(2 + 1 + 50);
  await checkScreen(page, "chats");
  await rows.last().evaluate((row) => row.scrollIntoView());
  await expect(rows.last()).toHaveText("Second oldest");
  await expect(rows).toHaveCount(2 + 56);

  await rowOf(page, "Receipts").getByRole("link", { name: "#tax" }).click();
  await expect(rows).toHaveText(["Today", "Receipts", "Invoices"]);
  const filters = page.getByRole("group", { name: "Filters" });
  await filters.getByRole("button", { name: "Project" }).click();
  await page.getByRole("option", { name: "Billing" }).click();
  await expect(page).toHaveURL(`chats?project=${project.id}&tag=tax`);
  await page.reload();
  await expect(rows).toHaveText(["Today", "Invoices"]);
  await expect(filters.getByRole("button", { pressed: true })).toHaveText(["Billing", "#tax"]);
  await checkScreen(page, "chats-filtered");

  await filters.getByRole("button", { name: "Archived" }).click();
  await page.getByRole("link", { name: "Clear filters" }).click();
  await filters.getByRole("button", { name: "Archived" }).click();
  await expect(rows).toHaveText(["Today", "Shelved"]);
  await page.goBack();
  await filters.getByRole("button", { name: "Kind" }).click();
  await page.getByRole("menuitemradio", { name: "API calls" }).click();
  await expect(rows).toHaveText(["Today", "From a script"]);
});

test("a list follows titles, runs and the date, and tells of a failure", { tag: "@full" }, async ({
  page,
  me,
  model,
}) => {
  const chat = await me.chat();
  await page.goto("chats");
  const rows = outline(chatList(page));
  await expect(rows).toHaveText(["Today", "New chat"]);

  model.title = "Planning the offsite";
  model.on("where should", { text: "Somewhere with a lake.", holdAfter: 1 });
  await send(me, chat.id, "where should we go");
  const running = chatList(page).getByRole("img", { name: "Running" });
  await expect(running).toBeVisible();
  model.release();
  await expect(rows).toHaveText(["Today", "Planning the offsite"]);
  await expect(running).toBeHidden();

  model.on("break", { error: "The model is on fire." });
  await send(me, chat.id, "break");
  const banner = page.getByRole("alert").filter({ hasText: "A run failed in Planning the offsite" });
  await expect(banner).toBeVisible();
  await checkScreen(page, "chats-failure");
  await banner.getByRole("link", { name: "View" }).click();
  await expect(page).toHaveURL(`t/${chat.id}`);
  await expect(page.getByText("The model is on fire.")).toBeVisible();
  await page.goBack();
  await expect(rows).toHaveCount(2);
  await expect(banner).toBeHidden();

  // One that no open page saw is found at the next load, but only until it is dismissed.
  await page.goto("about:blank");
  const unseen = body(await send(me, chat.id, "break")).run_id;
  await me.api.GET("/api/v1/runs/{id}/events", { params: { path: { id: unseen } }, parseAs: "text" });
  await page.goto("chats");
  await banner.getByRole("button", { name: "Dismiss" }).click();
  await page.reload();
  await expect(rows).toHaveText(["Today", "Planning the offsite Failed"]);
  await expect(banner).toBeHidden();

  // A failure during a gap in the stream is found once the stream is back.
  model.reset();
  model.on("unheard", { error: "It broke." });
  await page.goto(`t/${(await me.chat(undefined, { title: "Elsewhere" })).id}`);
  await page.getByRole("textbox", { name: "Message" }).fill("Hello");
  await page.getByRole("button", { name: "Send" }).click();
  await expect(page.getByRole("button", { name: "Copy reply" })).toBeVisible();
  await page.context().setOffline(true);
  await expect(page.getByText("Reconnecting.")).toBeVisible();
  const { run_id } = body(await send(me, chat.id, "unheard"));
  await me.api.GET("/api/v1/runs/{id}/events", { params: { path: { id: run_id } }, parseAs: "text" });
  await page.context().setOffline(false);
  await banner.getByRole("button", { name: "Dismiss" }).click();
  await expect(banner).toBeHidden();

  await page.clock.setFixedTime(Date.now() + 3 * DAY_MS);
  await page.goto("chats");
  await expect(rows).toHaveText(["Previous 7 days", "Planning the offsite Failed", "Elsewhere"]);
});

test("rows keep their width and their place under the mouse", { tag: "@full" }, async ({
  page,
  me,
  isMobile,
}) => {
  test.skip(isMobile, "A phone has neither a mouse nor a sidebar.");
  const older = await me.chat(undefined, { title: "Older" });
  await me.chat(undefined, { title: HOSTILE });
  await page.goto("search");
  const sidebar = page.getByRole("navigation", { name: "Main" }).getByRole("list", { name: "Chats" });
  const link = sidebar.getByRole("link", { name: HOSTILE });
  const actions = sidebar.getByRole("button", { name: `Actions for ${HOSTILE}` }).locator("..");
  await expect(actions).toHaveCSS("opacity", "0");
  const before = await link.boundingBox();
  await link.hover();
  await expect(actions).toHaveCSS("opacity", "1");
  expect(await link.boundingBox()).toEqual(before);

  await me.chat(undefined, { title: "Newcomer" });
  await send(me, older.id, "Hello again");
  await me.api.PATCH("/api/v1/sessions/{id}", { params: { path: older }, body: { title: "Revived" } });
  await expect(outline(sidebar)).toHaveText(["Today", HOSTILE, "Revived"]);
  await page.mouse.move(700, 400);
  await expect(outline(sidebar)).toHaveText(["Today", "Revived", "Newcomer", HOSTILE]);

  await me.chat(undefined, { title: "Invoices for the last quarter of the year #tax #accounting #q4" });
  await sidebar.getByRole("link", { name: "#tax" }).click();
  await expect(page).toHaveURL("chats?tag=tax");
  await expect(outline(chatList(page))).toHaveText(["Today", "Invoices for the last quarter of the year"]);
  await checkScreen(page, "chats-sidebar-tags");
});

test("a swipe pins or archives, and a short one does nothing", { tag: "@phone" }, async ({
  page,
  me,
  isMobile,
}) => {
  test.skip(!isMobile, "It takes a finger.");
  await me.chat(undefined, { title: "Keep" });
  await me.chat(undefined, { title: "Clear away" });
  await page.goto("chats");
  const rows = outline(chatList(page));
  await expect(rows).toHaveText(["Today", "Clear away", "Keep"]);
  await swipe(page, rowOf(page, "Keep"), -50);
  await swipe(page, rowOf(page, "Keep"), 120);
  await expect(rows).toHaveText(["Pinned", "Keep", "Today", "Clear away"]);
  await swipe(page, rowOf(page, "Clear away"), -120);
  await expect(page.getByText("Chat archived")).toBeVisible();
  await expect(rows).toHaveText(["Pinned", "Keep"]);
});

test("a chat is exported and imported again, and a wrong file is named", { tag: "@full" }, async ({
  page,
  me,
}) => {
  await me.chat("Notes on 税金");
  await page.goto("chats");
  async function exported(item: string) {
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      chooseFor(page, "Notes on 税金", item),
    ]);
    return { name: download.suggestedFilename(), text: await readFile(await download.path(), "utf8") };
  }
  const markdown = await exported("Export as Markdown");
  expect(markdown).toEqual({ name: "Notes on 税金.md", text: expect.stringContaining(PLAIN_REPLY) });
  const json = await exported("Export as JSON");

  await drop(page, markdown.name, markdown.text);
  await expect(page.getByRole("alert")).toContainText(
    "“Notes on 税金.md” could not be imported. It is not a chat from Stoa.",
  );
  await drop(page, json.name, json.text);
  await expect(page).toHaveURL(/\/t\//);
  await expect(page.getByRole("main").getByText(PLAIN_REPLY)).toBeVisible();

  await page.goBack();
  await page.getByRole("button", { name: "Import" }).click();
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    page.getByRole("menuitem", { name: "Chats exported from Stoa" }).click(),
  ]);
  const file = (name: string, text: string) => ({
    name,
    mimeType: "application/json",
    buffer: Buffer.from(text),
  });
  await chooser.setFiles([
    file("good.json", json.text),
    file("odd.json", '{"messages": [{"role": "robot"}]}'),
  ]);
  await expect(page.getByRole("alert")).toContainText("“odd.json” could not be imported.");
  await expect(rowOf(page, "Notes on 税金")).toHaveCount(3);
});

test("a failed command or subagent raises no alarm", { tag: "@full" }, async ({ page, me, model }) => {
  await page.goto("chats");
  const failures = {
    command_failed: "/read_file missing",
    skipped: "/read_file missing && /read_file other",
  };
  for (const [code, text] of Object.entries(failures)) {
    const session_id = (await me.chat()).id;
    const path = {
      id: body(await me.api.POST("/api/v1/commands", { body: { session_id, text } })).run_id ?? "",
    };
    await me.api.GET("/api/v1/runs/{id}/events", { params: { path }, parseAs: "text" });
    expect(body(await me.api.GET("/api/v1/runs/{id}", { params: { path } })).error_code).toBe(code);
  }
  model.on("Share out", { calls: [["delegate_task", { goal: "Count the stars" }]] });
  model.on("Count the stars", { error: "Too many." });
  model.on("break", { error: "The model is on fire." });
  const parent = await me.chat("Share out the work");
  await me.chat("break", { title: "Broken" });
  await expect(page.getByRole("alert")).toHaveText(/A run failed in Broken\s*View/);

  const { items } = body(await me.api.GET("/api/v1/sessions/{id}/subagents", { params: { path: parent } }));
  await page.goto(`t/${items[0]?.session_id}`);
  await page.getByRole("button", { name: "Chat actions" }).click();
  await expect(page.getByRole("menuitem").filter({ hasNotText: "Files" })).toHaveText([
    "Duplicate",
    "Export as Markdown",
    "Export as JSON",
  ]);
});
