import { expect, type Page } from "@playwright/test";
import { button, conversation } from "./chat/support";
import { chatList, chooseFor, projectOf } from "./support/lists";
import { checkScreen } from "./support/screen";
import { body, type Person, test } from "./support/stack";

const needsYou = (page: Page) => page.getByRole("region", { name: "Needs you" });
const item = (page: Page, name: string) => needsYou(page).getByRole("article", { name });
const press = (page: Page, row: string, name: string) =>
  item(page, row).getByRole("button", { name, exact: true }).click();
const inboxLink = (page: Page) =>
  page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: /^Inbox/ });

const addTask = async (person: Person, text: string, project_id?: string) =>
  body(await person.api.POST("/api/v1/tasks", { body: { text, project_id } }));
const statusOf = async (person: Person, path: { id: string }) =>
  body(await person.api.GET("/api/v1/tasks/{id}", { params: { path } })).status;
const send = (person: Person, path: { id: string }, text: string) =>
  person.api.POST("/api/v1/sessions/{id}/messages", { params: { path }, body: { text } });
const comment = (person: Person, path: { id: string }, text: string) =>
  person.api.POST("/api/v1/sessions/{id}/comments", { params: { path }, body: { text } });

test("all that needs me arrives live, and is dealt with in its row", async ({
  page,
  me,
  newPerson,
  model,
}) => {
  const ben = await newPerson("Ben Okafor");
  const { id: project_id } = await projectOf(me, "Billing", [ben, "editor"]);
  model.on("Tidy", { calls: [["terminal", { command: "rm -rf build" }]] });
  model.on("Fix the tax", { text: "Tax is now a **rate**, in `billing.py`.\n\nAll 14 tests pass." });
  model.on("Import", { error: "The model is on fire." });
  model.on("Write", { text: "Once upon a time", holdAfter: 1 });
  await page.goto("");
  await expect(page.getByText("Nothing needs you.")).toBeVisible();
  await checkScreen(page, "inbox-empty");

  const task = await addTask(me, "Fix the tax on refunds", project_id);
  await me.chat("Import last year’s invoices");
  const plans = await ben.chat("Plan the release", { project_id });
  await comment(ben, plans, "@Ana is Friday too early for this?");
  await send(me, await me.chat(undefined, { project_id }), "Tidy the repository");
  await send(me, await me.chat(), "Write the release notes");
  await expect(needsYou(page).getByRole("link")).toHaveText([/Tidy/, /Fix the tax/, /Plan/, /Import/]);
  await expect(inboxLink(page)).toHaveAccessibleName("Inbox 4 waiting");
  await expect(page.getByRole("region", { name: "Running chats" }).getByRole("link")).toHaveText([/Write/]);
  await expect(item(page, "Review")).toContainText("Tax is now a rate, in billing.py.");
  await expect(item(page, "Mention")).toContainText("Ben Okafor: @Ana is Friday");
  await checkScreen(page, "inbox-full");

  await button(page, "Allow once").click();
  await expect(inboxLink(page)).toHaveAccessibleName("Inbox 3 waiting");

  await press(page, "Mention", "Reply");
  await expect(page.getByLabel("Your reply")).toHaveValue("@Ben Okafor ");
  await page.keyboard.type("Friday is fine");
  await checkScreen(page, "inbox-reply");
  await press(page, "Mention", "Comment");
  await expect(item(page, "Mention")).toBeHidden();
  const bens = body(await ben.api.GET("/api/v1/inbox")).items;
  expect(bens).toMatchObject([{ kind: "mention", text: "@Ben Okafor Friday is fine" }]);

  model.on("Import", { text: "Imported." });
  await press(page, "Failed", "Retry");
  await expect(item(page, "Failed")).toBeHidden();

  model.on("Round it", { text: "Rounded to cents." });
  await press(page, "Review", "Request changes");
  await page.getByLabel("What should change?").fill("Round it to cents");
  await page.reload();
  await press(page, "Review", "Send to the agent");
  await expect(item(page, "Review")).toContainText("Rounded to cents.");
  await press(page, "Review", "Accept");
  await expect(page.getByText("Nothing needs you.")).toBeVisible();
  await expect(inboxLink(page)).toHaveAccessibleName("Inbox");
  expect(await statusOf(me, task)).toBe("done");
  await page
    .getByRole("region", { name: "Recent chats" })
    .getByRole("link", { name: /Import/ })
    .click();
  await expect(conversation(page)).toContainText("Imported.");
});

test("the keyboard goes from row to row, and stays in the list", { tag: "@full" }, async ({
  page,
  me,
  model,
}) => {
  model.on("Break", { error: "No." });
  model.on("Ponder", { text: "Let me think", holdAfter: 1 });
  const reviewed = await addTask(me, "Rename the module");
  await expect.poll(() => statusOf(me, reviewed)).toBe("in_review");
  const stopped = await addTask(me, "Ponder the design");
  await expect.poll(() => model.requests).toHaveLength(2);
  await me.api.POST("/api/v1/runs/{id}/cancel", { params: { path: { id: stopped.run_id ?? "" } } });
  await me.chat("Break the build");
  await page.goto("files");
  await expect(inboxLink(page)).toHaveAccessibleName("Inbox 3 waiting");
  await page.keyboard.type("gi");
  const link = (name: string) => needsYou(page).getByRole("link", { name });
  await expect(needsYou(page).getByRole("link")).toHaveText([/Rename/, /Break/, /Ponder/]);
  await page.keyboard.press("Escape");

  await page.keyboard.type("jjjj");
  await expect(page.getByRole("region", { name: "Recent chats" }).getByRole("link").first()).toBeFocused();
  await page.keyboard.type("kkkr");
  await expect(page.getByLabel("What should change?")).toBeFocused();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Escape");
  await expect(link("Rename")).toBeFocused();
  await page.keyboard.press("Control+Enter");
  await expect(link("Break")).toBeFocused();
  expect(await statusOf(me, reviewed)).toBe("done");
  await page.keyboard.press("e");
  await expect(link("Ponder")).toBeFocused();
  await page.keyboard.press("Control+Enter");
  await expect(item(page, "Review: Ponder the design")).toBeVisible();
  expect(model.requests.at(-1)?.messages.at(-1)?.content).toContain("Continue.");
});

test("a stale card does not accept newer work", { tag: "@full" }, async ({ page, me, model }) => {
  model.on("Delete", { text: "Deleted the tests." });
  const task = await addTask(me, "Rename the module");
  await page.goto("");
  await expect(item(page, "Review")).toBeVisible();
  const stale = body(await me.api.GET("/api/v1/inbox"));
  await page.route("**/api/v1/inbox?*", (route) => route.fulfill({ json: stale }));
  await send(me, task, "Delete the tests too");
  await expect
    .poll(async () => body(await me.api.GET("/api/v1/inbox")).items[0]?.text)
    .toBe("Deleted the tests.");

  await press(page, "Review", "Accept");
  await expect(page.getByText("Not accepted, because it has changed")).toBeVisible();
  expect(await statusOf(me, task)).toBe("in_review");
});

test("a viewer who is named can dismiss it, and a long inbox pages", { tag: "@full" }, async ({
  page,
  me,
  newPerson,
}) => {
  const ben = await newPerson("Ben");
  const chat = await ben.chat(undefined, { project_id: (await projectOf(ben, "Shop", [me, "viewer"])).id });
  for (let n = 1; n <= 22; n += 1) await comment(ben, chat, `@Ana <b>note ${n}</b>`);
  await page.goto("");
  await button(page, "Show more (2)").click();
  await expect(item(page, "Mention")).toHaveCount(22);
  await expect(item(page, "Mention").first()).toContainText("<b>note 22</b>");
  await expect(button(page, "Reply")).toHaveCount(0);
  await button(page, "Dismiss").first().dblclick();
  await expect(item(page, "Mention").first()).toContainText("note 21");
  await expect(inboxLink(page)).toHaveAccessibleName("Inbox 21 waiting");
});

test("a budget warns in the inbox and above the composer, and then stops the agent", {
  tag: "@full",
}, async ({ page, me, admin }) => {
  const provider_id = body(await admin.api.GET("/api/v1/providers")).items[0]?.id ?? "";
  // With the scripted 1,200 tokens, a call costs $0.90.
  const priced = body(
    await admin.api.POST("/api/v1/models", {
      body: { provider_id, name: "dear", prices: { input: 750, output: 0 } },
    }),
  );
  const project = await projectOf(me, "Billing");
  const limit = (monthly_limit: number) =>
    me.api.PUT("/api/v1/budgets/{scope_id}", {
      params: { path: { scope_id: project.id } },
      body: { monthly_limit },
    });
  try {
    await limit(1);
    const chat = await me.chat(undefined, { project_id: project.id, model_id: priced.id, title: "Invoices" });
    await page.goto(`t/${chat.id}`);
    await expect(page.getByText("No messages yet")).toBeVisible();
    await send(me, chat, "Count them");
    await expect(
      page.getByText("The budget of Billing is nearly used up: $0.90 of $1.00 this month."),
    ).toBeVisible();
    await limit(0.5);
    await expect(
      page.getByText(/is used up: \$0.90 of \$0.50 this month.*until an owner raises it/),
    ).toBeVisible();
    await send(me, chat, "And again");
    await expect(conversation(page).getByRole("alert")).toContainText(
      /A budget stopped the agent.*project Billing/,
    );
    await checkScreen(page, "chat-budget");

    await page.goto("");
    await expect(item(page, "Budget")).toContainText("project Billing is used up");
    await checkScreen(page, "inbox-budget");
    await press(page, "Budget", "Dismiss");
    await expect(item(page, "Budget")).toBeHidden();
    await limit(10);
    await press(page, "Failed", "Retry");
    await expect(page.getByText("Nothing needs you.")).toBeVisible();
  } finally {
    await admin.api.DELETE("/api/v1/models/{id}", { params: { path: priced } });
  }
});

test("unread marks are each person's own, and tasks stand out in the list", { tag: "@full" }, async ({
  page,
  me,
  newPerson,
}) => {
  const ben = await newPerson("Ben");
  const { id: project_id } = await projectOf(ben, "Shop", [me, "editor"]);
  const chat = await ben.chat("Plan the release", { project_id });
  await addTask(ben, "Fix the checkout", project_id);
  const isUnread = async (person: Person) =>
    body(await person.api.GET("/api/v1/sessions/{id}", { params: { path: chat } })).unread;
  const link = (name: string) => chatList(page).getByRole("link", { name });
  await page.goto("chats");
  await expect(link("Fix the checkout")).toHaveAccessibleDescription("Unread. Task: Review");
  await expect(link("Plan the release")).toHaveAccessibleDescription("Unread");
  await checkScreen(page, "chats-unread");

  await link("Plan the release").click();
  await expect.poll(() => isUnread(me)).toBe(false);
  expect(await isUnread(ben)).toBe(true);

  const setHidden = (value: boolean) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, value);
  await setHidden(true);
  await comment(ben, chat, "Any news?");
  await expect(conversation(page)).toContainText("Any news?");
  expect(await isUnread(me)).toBe(true);
  await setHidden(false);
  await expect.poll(() => isUnread(me)).toBe(false);

  await button(page, "Chat actions").click();
  await page.getByRole("menuitem", { name: "Mark as unread" }).click();
  await comment(ben, chat, "Still there?");
  await expect(conversation(page)).toContainText("Still there?");
  await page.goBack();
  await expect(link("Plan the release")).toHaveAccessibleDescription("Unread");
  await chooseFor(page, "Plan the release", "Mark as read");
  await expect(link("Plan the release")).toHaveAccessibleDescription("");
  expect(await isUnread(me)).toBe(false);
});
