import { expect } from "@playwright/test";
import { PLAIN_REPLY } from "../support/model";
import { checkScreen } from "../support/screen";
import { body, test } from "../support/stack";
import {
  button,
  conversation,
  expectIdle,
  field,
  openChatId,
  openFiles,
  said,
  say,
  storedRequests,
} from "./support";

const ANSWER = `Tax is now applied as a **rate**, in [billing.py](billing.py).

| Net | Rate | Total |
|---|---|---|
| 100 | 20% | 120 |

\`\`\`python
total = net * (1 + tax)
\`\`\`

That is $t = n(1 + r)$.`;

test("a turn with steps reads the same live, after a reload in mid-stream and in a second tab", async ({
  page,
  context,
  me,
  model,
}) => {
  test.slow();
  model.title = "Fix the tax bug";
  model.on(
    "tax",
    {
      reasoning: "Tax is added, not multiplied.\nSo the formula is wrong.",
      calls: [["write_file", { path: "billing.py", content: "total = net + tax\n" }]],
    },
    {
      calls: [
        ["read_file", { path: "billing.py" }],
        ["search_files", { pattern: "tax" }],
      ],
    },
    { calls: [["patch", { path: "billing.py", old_string: "net + tax", new_string: "net * (1 + tax)" }]] },
    {
      calls: [
        ["terminal", { command: "echo 1 test failed; exit 1" }],
        ["terminal", { command: "seq 20000" }],
      ],
    },
    { text: ANSWER, holdAfter: 4 },
  );
  await page.goto("");
  await expect(page.getByRole("heading", { name: /What shall we work on, Ana/ })).toBeVisible();
  await checkScreen(page, "chat-home-empty");
  await say(page, "Please fix the tax bug");
  await expect(conversation(page).getByText("Tax is now applied", { exact: true })).toBeVisible();

  await page.reload();
  await expect(conversation(page).getByText("Tax is now applied", { exact: true })).toBeVisible();
  await checkScreen(page, "chat-streaming");
  const second = await context.newPage();
  await second.goto(page.url());
  await expect(conversation(second).getByText("Tax is now applied", { exact: true })).toBeVisible();
  model.release();
  for (const tab of [second, page]) {
    await expectIdle(tab, 1);
    await expect(conversation(tab).locator(".katex")).toBeVisible();
    await expect(conversation(tab)).toContainText("scripted · 6.4k tokens");
  }
  const live = (await conversation(page).textContent()) ?? "";
  await expect(conversation(second)).toHaveText(live);
  await second.reload();
  await expect(conversation(second)).toHaveText(live);
  await second.close();
  await expect(page).toHaveTitle("Fix the tax bug · Stoa");
  expect(await storedRequests(me, openChatId(page))).toHaveLength(1);

  // Folded, a turn still shows its trouble and its changes.
  await expect(page.getByRole("button", { name: /Ran echo 1 test failed.*exit 1/ })).toBeVisible();
  await expect(page.getByRole("button", { name: "1 file changed +1 −0" })).toBeVisible();
  await expect(page.getByRole("button", { name: /Edited/ })).toBeHidden();
  await checkScreen(page, "chat-turn");
  await page.getByRole("button", { name: /^6 steps.*1 failed/ }).click();
  await expect(button(page, "Read 1 file, searched once")).toBeVisible();
  await page.getByRole("button", { name: /Edited billing.py/ }).click();
  await expect(conversation(page).getByRole("insertion")).toHaveText("total = net * (1 + tax)");
  await checkScreen(page, "chat-steps");
  await button(page, "Expand all").click();
  await expect(conversation(page).getByText("So the formula is wrong.")).toBeVisible();
  await page.getByRole("button", { name: /Load whole output/ }).click();
  await expect(page.getByRole("button", { name: "Show all 20,000 lines" })).toBeVisible();

  await page.getByRole("button", { name: /^Usage/ }).click();
  await expect(page.getByRole("dialog", { name: "Usage" })).toContainText("Tokens in6,000");
  await checkScreen(page, "chat-usage");
  await page.keyboard.press("Escape");
  await openFiles(page);
  await expect(page).toHaveURL(/panel=files/);
  await expect(page.getByLabel("Files", { exact: true }).getByText("billing.py")).toBeVisible();
  await checkScreen(page, "chat-files");
  await page.goBack();
  await expect(button(page, "Close panel")).toBeHidden();
});

test("messages queue, steer and stop a run", async ({ page, me, model }) => {
  model.on("slowly", { text: "One two three four", holdAfter: 2 });
  model.on("tools", { text: "Looking into it", holdAfter: 1, calls: [["terminal", { command: "true" }]] });
  const { id } = await me.chat();
  await page.goto(`t/${id}`);
  await expect(page.getByText("No messages yet")).toBeVisible();
  await checkScreen(page, "chat-empty");

  await say(page, "Count slowly");
  await expect(conversation(page)).toContainText("One two");
  await button(page, "Stop").click();
  await expect(conversation(page)).toContainText("Stopped by Ana");
  await expect(conversation(page)).toContainText("One two");
  await button(page, "Continue").click();
  await expectIdle(page, 2);

  await say(page, "Use your tools");
  await expect(conversation(page)).toContainText("Looking");
  for (const text of ["Never mind", "Then tidy up", "Mind the cache"]) await say(page, text);
  const queued = said(page).filter({ hasText: "Queued" });
  await expect(queued).toHaveCount(3);
  await page.reload();
  await queued.first().getByRole("button", { name: "Remove from queue" }).click();
  await expect(queued).toHaveCount(2);
  await queued.first().getByRole("button", { name: "Edit queued message" }).click();
  await page.getByRole("textbox", { name: "Your message" }).fill("Then write it up");
  await button(page, "Save").click();
  await queued.last().getByRole("button", { name: "Steer now" }).click();
  await expect(conversation(page)).toContainText("Steering");
  await checkScreen(page, "chat-queue");

  model.release();
  await expectIdle(page, 4);
  await expect(said(page)).toContainText([
    "Count slowly",
    "Continue.",
    "Use your tools",
    "Mind the cache",
    "Then write it up",
  ]);
  const [, , first, steering] = await storedRequests(me, id);
  expect(steering?.run_id).toBe(first?.run_id);

  model.on("build", { calls: [["terminal", { command: "expr 6000 + 42; sleep 60" }]] });
  await say(page, "Run the build");
  await expect(conversation(page).getByText("6042")).toBeInViewport();
  await checkScreen(page, "chat-running");
  await button(page, "Stop").click();
  await expect(conversation(page).getByText("Stopped by Ana")).toHaveCount(2);
});

test("a failure, a retry, an edit, a fork and a clearing reach a teammate who may only read", {
  tag: "@full",
}, async ({ page, browser, baseURL, me, newPerson, model, hasTouch }) => {
  const project = body(await me.api.POST("/api/v1/projects", { body: { name: "Billing" } }));
  const ben = await newPerson("Ben");
  const membership = { params: { path: { id: project.id, user_id: ben.id } } };
  await me.api.PUT("/api/v1/projects/{id}/members/{user_id}", { ...membership, body: { role: "viewer" } });
  await page.goto(`?project=${project.id}`);
  await expect(button(page, "Project: Billing")).toBeVisible();
  model.on("invoice", { error: "The model is overloaded." });
  await say(page, "Draft an invoice");
  await expect(conversation(page).getByRole("alert")).toContainText("The model is overloaded.");
  await checkScreen(page, "chat-failed");

  const his = await browser.newContext({ baseURL, viewport: page.viewportSize() });
  await ben.signIn(his);
  const watcher = await his.newPage();
  await watcher.goto(page.url());
  await expect(conversation(watcher).getByRole("alert")).toContainText("The model is overloaded.");
  await expect(watcher.getByRole("article", { name: "Message from Ana" })).toBeVisible();
  await expect(watcher.getByText("You can read this project’s chats")).toBeVisible();
  await expect(field(watcher)).toBeHidden();
  await expect(conversation(watcher).getByRole("button", { name: /Retry|Edit|Fork/ })).toHaveCount(0);

  model.on("invoice", { text: "Here is the invoice." });
  await button(page, "Retry").click();
  await expectIdle(page, 1);
  if (!hasTouch) await expect(field(page)).toBeFocused();
  await say(page, "And a receipt");
  for (const tab of [page, watcher]) {
    await expectIdle(tab, 2);
    await expect(conversation(tab).getByRole("alert")).toBeHidden();
  }
  await checkScreen(watcher, "chat-viewer");

  await button(page, "Fork from here").first().click();
  await expect(page).toHaveTitle(/\(fork\)/);
  await expect(said(page)).toHaveText([/Draft an invoice/]);
  await page.goBack();
  await expect(said(page)).toHaveCount(2);

  await button(page, "Edit message").first().click();
  await page.getByRole("textbox", { name: "Your message" }).fill("Draft a quote");
  await checkScreen(page, "chat-editing");

  // What a teammate says meanwhile is replaced only knowingly.
  const cy = await newPerson("Cy");
  await me.api.PUT("/api/v1/projects/{id}/members/{user_id}", {
    params: { path: { id: project.id, user_id: cy.id } },
    body: { role: "editor" },
  });
  await cy.api.POST("/api/v1/sessions/{id}/messages", {
    params: { path: { id: openChatId(page) } },
    body: { text: "Add my hours" },
  });
  await expectIdle(page, 3);
  await button(page, "Send again").click();
  await expect(page.getByRole("textbox", { name: "Your message" })).toHaveAttribute("aria-invalid", "true");
  await button(page, "Send again").click();
  await expect(page.getByRole("alertdialog")).toContainText("1 message from Cy will leave");
  await page.getByRole("button", { name: "Replace" }).click();
  if (!hasTouch) await expect(field(page)).toBeFocused();
  for (const tab of [page, watcher]) {
    await expect(said(tab)).toHaveText([/Draft a quote/]);
    await expectIdle(tab, 1);
    await expect(conversation(tab)).toContainText(PLAIN_REPLY);
  }

  await field(page).fill("/clear");
  await button(page, "Send").click();
  await page.getByRole("alertdialog").getByRole("button", { name: /clear/i }).click();
  for (const tab of [page, watcher]) await expect(conversation(tab)).toHaveText("Cleared by Ana");
  await me.api.DELETE("/api/v1/projects/{id}/members/{user_id}", membership);
  await me.api.DELETE("/api/v1/sessions/{id}", { params: { path: { id: openChatId(page) } } });
  for (const tab of [page, watcher]) await expect(tab.getByText("There is nothing here")).toBeVisible();
  await his.close();
});
