import { expect } from "@playwright/test";
import {
  addTask,
  cardIn,
  column,
  finishTask,
  isPhone,
  moveByMenu,
  running,
  stored,
  writing,
} from "./support/board";
import { projectOf } from "./support/lists";
import { checkScreen, controlsOf } from "./support/screen";
import { body, test } from "./support/stack";

test("a task is saved with its options, edited in its chat and started", async ({
  page,
  me,
  model,
  newPerson,
}) => {
  const { button, field, answer } = controlsOf(page);
  const ben = await newPerson("Ben Okafor");
  const project = await projectOf(me, "Billing", [ben, "editor"]);
  await page.goto("chats");
  await page.getByRole("link", { name: "Board", exact: true }).click();
  await expect(page.getByText("No tasks here")).toBeVisible();
  await checkScreen(page, "board-empty");

  await button("New task").click();
  await field("What should the agent do?").fill("Round the totals");
  await field("Project").selectOption("Billing");
  await checkScreen(page, "task-new");
  await button("Options").click();
  await field("Reviewer").selectOption("Ben Okafor");
  await field("Reasoning effort").selectOption("High");
  await field("Work in its own copy").check();
  await field("Pursue it as a goal").check();
  await field("Most turns").fill("3");
  await checkScreen(page, "task-options");
  await answer("Save to backlog");
  const card = await cardIn(page, "Backlog", "Round the totals");
  await expect(card).toContainText(/Not started.*Billing.*Goal.*Own copy/);
  await expect(card.getByRole("img", { name: "Owner: Ana. Reviewer: Ben Okafor" })).toBeVisible();
  expect(model.requests).toEqual([]);

  await card.getByRole("link").click();
  await field("Goal, for up to 3 turns").fill("Round the totals to cents");
  await checkScreen(page, "task-backlog");
  await button("Start").click();
  await expect(button("Status: Review")).toBeVisible();
  expect(model.requests[0]?.reasoning_effort).toBe("high");
  expect(JSON.stringify(model.requests[0])).toContain("Round the totals to cents");

  await button("Owner: Ana. Reviewer: Ben Okafor").click();
  await field("Owner").selectOption("Ben Okafor");
  await field("Reviewer").selectOption("Ana");
  await checkScreen(page, "task-settings");
  const id = new URL(page.url()).searchParams.get("open") ?? "";
  await expect
    .poll(() => stored(me, { id }))
    .toMatchObject({ project_id: project.id, owner_id: ben.id, reviewer_id: me.id, own_copy: true });
});

test("cards say what goes on, and a task at work is stopped only after asking", { tag: "@full" }, async ({
  page,
  me,
  model,
  newPerson,
}) => {
  const { answer, button } = controlsOf(page);
  const ben = await newPerson("Ben Okafor");
  const { id: project_id } = await projectOf(me, "Billing", [ben, "editor"]);
  model.on("tax", writing("tax.py", "RATE = 0.2\n"), { text: "Tax is now a **rate**." });
  model.on("Upgrade", { error: "The model is gone." });
  model.on("Clear", running("rm -rf build"));
  model.on("Write", { text: "Writing them now.", holdAfter: 1 });
  await finishTask(ben, { text: "Fix the tax bug", project_id, reviewer_id: me.id });
  await finishTask(me, { text: "Upgrade the PDF library", project_id });
  const done = await finishTask(me, { text: "Rename the invoice fields" });
  await me.api.PATCH("/api/v1/tasks/{id}", { params: { path: done }, body: { status: "done" } });
  await addTask(me, { text: `Look into ${"a very long matter, ".repeat(5)}`, status: "backlog", project_id });
  await addTask(me, { text: "Clear the build folder", project_id, own_copy: true });
  const first = await addTask(me, { text: "Write the release notes", project_id });
  await addTask(ben, { text: "Translate the invoices", project_id });

  await page.goto("board");
  const card = (title: string) => cardIn(page, "In progress", title);
  await expect(await card("Clear the build")).toContainText("Needs approval: rm -rf build");
  await expect(await card("Upgrade")).toContainText(/Failed: .*The model is gone/);
  await expect(await card("Translate")).toContainText("Waits for “Write the release notes”");
  await expect((await column(page, "In progress")).getByRole("link")).toHaveText([
    /^Clear/,
    /^Upgrade/,
    /^Translate/,
    /^Write/,
  ]);
  await checkScreen(page, "board");
  const review = await cardIn(page, "Review", "Fix the tax bug");
  await expect(review).toContainText(/Tax is now a rate\..*Billing.*1 file \+1 −0/);
  await expect(review.getByRole("img", { name: "Unread" })).toBeVisible();
  await expect(review).not.toContainText("$");
  if (!isPhone()) await expect(await column(page, "Done")).toBeInViewport({ ratio: 1 });

  await column(page, "In progress");
  await moveByMenu(page, "Write the release notes", "Backlog");
  await answer("Cancel");
  expect(await stored(me, first)).toMatchObject({ state: "running" });
  await moveByMenu(page, "Write the release notes", "Backlog");
  await checkScreen(page, "board-stopping");
  await answer("Stop and move");
  await expect(await cardIn(page, "Backlog", "Write the release notes")).toContainText("Not finished");
  await expect(await cardIn(page, "Review", "Translate")).toBeVisible();

  await (await card("Upgrade")).getByRole("link").click();
  await expect(page.getByText("This task has failed.")).toBeVisible();
  await checkScreen(page, "task-failed");
  await button("Send it on").click();
  await answer("Send to the agent");
  await expect(button("Status: Review")).toBeVisible();
  await page.getByRole("link", { name: isPhone() ? "Back" : "Back to the board", exact: true }).click();

  await button("Owner").click();
  await page.getByRole("option", { name: "Ben Okafor" }).last().click();
  await expect(page).toHaveURL(new RegExp(`owner=${ben.id}`));
  await expect((await column(page, "Review")).getByRole("link")).toHaveText([/^Fix/, /^Translate/]);
});

test("a card shows the step that its agent is at", { tag: "@full" }, async ({ page, me, model }) => {
  model.on("Serve", { ...running("tail -f /dev/null"), text: "Starting it.", holdAfter: 1 });
  const task = await addTask(me, { text: "Serve the site" });
  await page.goto("board");
  const card = await cardIn(page, "In progress", "Serve the site");
  await expect(card).toContainText("Working");
  model.release();
  await expect(card).toContainText("Running tail -f /dev/null");
  await me.api.POST("/api/v1/runs/{id}/cancel", { params: { path: { id: task.run_id ?? "" } } });
  await expect(card).toContainText("Stopped");
});

test("drags and keys move a card at once, and a refusal moves it back", { tag: "@full" }, async ({
  page,
  me,
}) => {
  test.skip(isPhone(), "A phone has the menu.");
  const { field, answer } = controlsOf(page);
  await page.goto("board");
  await expect(page.getByText("No tasks here")).toBeVisible();
  await page.keyboard.press("n");
  await field("What should the agent do?").fill("Sort the ledger");
  await answer("Save to backlog");
  const card = (name: Parameters<typeof column>[1]) => cardIn(page, name, "Sort the ledger");

  let letThrough = () => {};
  const held = new Promise<void>((go) => {
    letThrough = go;
  });
  await page.route("**/api/v1/tasks/*", (route) => held.then(() => route.continue()));
  await (await card("Backlog")).dragTo(await column(page, "Review"));
  await expect(await card("Review")).toBeVisible();
  letThrough();
  await expect(page.getByRole("alert")).toContainText("was not moved to Review. Only a run that succeeds");
  await expect(await card("Review")).toBeHidden();
  await (await card("Backlog")).dragTo(await column(page, "In progress"));
  await expect(await card("Review")).toContainText("Hello from the scripted model.");

  const other = await addTask(me, { text: "Count the coins", status: "backlog" });
  await (await cardIn(page, "Backlog", "Count the coins")).getByRole("link").focus();
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Shift+ArrowRight");
  await expect((await card("Done")).getByRole("link")).toBeFocused();
  await page.keyboard.press("m");
  await page.getByRole("menuitemradio", { name: "Review" }).press("Enter");
  await expect((await card("Review")).getByRole("link")).toBeFocused();

  await page.keyboard.press("Shift+ArrowLeft");
  await field("What should change?").fill("By date");
  await answer("Send to the agent");
  await expect
    .poll(async () => body(await me.api.GET("/api/v1/tasks")).items.filter(({ id }) => id !== other.id))
    .toMatchObject([{ status: "in_review", round: 2 }]);

  const coins = await cardIn(page, "Backlog", "Count the coins");
  await coins.getByRole("link").press("u");
  await expect(coins.getByRole("img", { name: "Unread" })).toBeVisible();
  await coins.getByRole("link").press("e");
  await expect(coins).toBeHidden();
});

test("a long column pages, holds still under the pointer and keeps its place under a chat", {
  tag: "@full",
}, async ({ page, me }) => {
  test.skip(isPhone(), "A phone has no pointer.");
  const tasks = [];
  for (let number = 1; number <= 35; number++)
    tasks.push(await addTask(me, { text: `Chore ${number}.`, status: "backlog" }));
  await page.goto("board");
  const backlog = await column(page, "Backlog");
  const pointed = backlog.getByRole("link", { name: "Chore 33." });
  await pointed.hover();
  const place = await pointed.boundingBox();
  await addTask(me, { text: "A newcomer", status: "backlog" });
  await me.api.PATCH("/api/v1/tasks/{id}", {
    params: { path: { id: tasks[33]?.id ?? "" } },
    body: { status: "done" },
  });
  await expect(backlog).toContainText("Moved to Done");
  expect(await pointed.boundingBox()).toEqual(place);
  await page.getByRole("heading", { name: "Board" }).hover();
  await expect(backlog.getByRole("link").first()).toHaveText("A newcomer");
  await expect(backlog).not.toContainText("Moved to Done");

  await backlog.getByRole("link").last().scrollIntoViewIfNeeded();
  await page.mouse.move(380, 400);
  await page.mouse.wheel(0, 500);
  const last = backlog.getByRole("link", { name: "Chore 1." });
  await last.click();
  await expect(page).toHaveTitle("Chore 1. · Stoa");
  await expect(page.getByLabel("Request")).toHaveValue("Chore 1.");
  await page.keyboard.press("Escape");
  await expect(last).toBeInViewport();
  await expect(last).toBeFocused();
  await expect(backlog.getByRole("link")).toHaveCount(35);
  await expect(page).toHaveTitle("Board · Stoa");
});

test("a chat is put on the board, and taken off it", { tag: "@full" }, async ({ page, me }) => {
  const { button, choose, answer } = controlsOf(page);
  const chat = await me.chat("Plan the offsite");
  await page.goto(`t/${chat.id}`);
  await choose("Chat actions", "Put on the board");
  await expect(button("Status: Review")).toBeVisible();
  await expect(button("Accept")).toBeVisible();
  await choose("Chat actions", "Take off the board");
  await answer("Take off");
  await expect(button("Status: Review")).toBeHidden();
  await expect(button("Accept")).toBeHidden();
  expect(body(await me.api.GET("/api/v1/tasks")).items).toEqual([]);
});

test("a card has a cost if its model has a price", { tag: "@full" }, async ({ page, me, admin }) => {
  const provider_id = body(await admin.api.GET("/api/v1/providers")).items[0]?.id ?? "";
  const priced = { provider_id, name: "priced", context_window: 32_000, prices: { input: 350, output: 0 } };
  const { id } = body(await admin.api.POST("/api/v1/models", { body: priced }));
  try {
    await finishTask(me, { text: "Price it", model_id: id });
    await page.goto("board");
    await expect(await cardIn(page, "Review", "Price it")).toContainText("$0.42 · now");
  } finally {
    await admin.api.DELETE("/api/v1/models/{id}", { params: { path: { id } } });
  }
});
