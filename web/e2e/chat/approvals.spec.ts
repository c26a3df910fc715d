import { expect, type Page } from "@playwright/test";
import { projectOf } from "../support/lists";
import { checkScreen } from "../support/screen";
import { body, test } from "../support/stack";
import { button, conversation, expectIdle, field, say } from "./support";

const card = (page: Page, name = "Approval") => page.getByRole("group", { name, exact: true });
const removing = (path: string) => ({
  calls: [["terminal", { command: `rm -rf ${path}` }]] as [string, object][],
});

test("an approval waits at its step, is pinned when scrolled away, and leaves a line", {
  tag: "@phone",
}, async ({ page, me, model }) => {
  model.on("story", { text: "Once upon a time.\n\n".repeat(40) });
  model.on(
    "Tidy",
    removing("build"),
    { calls: [["clarify", { question: "Which cache should go?", choices: ["The old one", "Both"] }]] },
    removing("cache"),
    removing("cache/old"),
    { text: "Tidied." },
  );
  const chat = await me.chat("Tell a story");
  await page.goto(`t/${chat.id}`);
  await say(page, "Tidy up");
  await expect(conversation(page).getByRole("group", { name: "Approval" })).toContainText(
    /Allow the agent to .*rm -rf build.*left/,
  );
  await expect(card(page)).toHaveCount(1);
  await expect(button(page, "Waiting: rm -rf build")).toBeVisible();
  await expect(page.locator("[data-approval]:focus-within")).toHaveCount(0);
  await checkScreen(page, "approval");

  await conversation(page).evaluate((scroller) => scroller.scrollTo(0, 0));
  const pinned = page.locator("[data-pinned]");
  await expect(pinned).toContainText("rm -rf build");
  await checkScreen(page, "approval-pinned");
  await pinned.getByRole("button", { name: "Allow once" }).click();
  await button(page, "New messages").click();
  await expect(conversation(page)).toContainText("Ana allowed this once");

  await expect(card(page, "Question")).toHaveCount(1);
  await checkScreen(page, "question");
  await button(page, "The old one").click();
  await button(page, "Deny…").click();
  await page.getByLabel("Note to the agent").fill("Only <b>old</b>");
  await checkScreen(page, "approval-denying");
  await button(page, "Deny").click();
  await expect(card(page)).toContainText("cache/old");
  await button(page, "Allow more").click();
  await checkScreen(page, "approval-grants");
  await page
    .getByRole("menuitem", { name: /Allow for this chat Without asking again here, the agent may delete/ })
    .click();
  await expectIdle(page, 2);
  expect(JSON.stringify(model.requests.at(-1))).toContain("They say: Only <b>old</b>");

  await page.reload();
  await expect(conversation(page)).toContainText(
    /allowed this once.*answered: The old one.*Not allowed.*denied this: Only <b>old<\/b>.*allowed this for this chat/,
  );
  await expect(conversation(page)).not.toContainText("Interrupted");
  await checkScreen(page, "approval-lines");
});

test("a team sees one approval: a viewer only reads, and a late answer is no error", {
  tag: "@full",
}, async ({ page, context, browser, baseURL, me, newPerson, model }) => {
  const [ben, vera] = await Promise.all([newPerson("Ben"), newPerson("Vera")]);
  const project = await projectOf(me, "Shop", [ben, "editor"], [vera, "viewer"]);
  const chat = await me.chat(undefined, { project_id: project.id });
  const waits = { calls: [["terminal", { command: "rm -rf c; sleep 600" }]] as [string, object][] };
  model.on("Tidy", removing("a"), removing("b"), waits);
  const theirs = await browser.newContext({ baseURL });
  await vera.signIn(theirs);
  const viewer = await theirs.newPage();
  await Promise.all([viewer.goto(`t/${chat.id}`), page.goto(`t/${chat.id}`)]);
  await say(page, "Tidy up");
  await expect(card(viewer)).toContainText("rm -rf a");
  await expect(card(viewer).getByRole("button")).toHaveCount(0);

  await page.route(
    "**/approvals/*",
    async (route) => {
      const [{ id = "" } = {}] = body(await ben.api.GET("/api/v1/approvals")).items;
      await ben.api.POST("/api/v1/approvals/{id}", { params: { path: { id } }, body: { decision: "deny" } });
      await route.continue();
    },
    { times: 1 },
  );
  const late = page.waitForResponse((response) => response.status() === 409);
  await button(page, "Allow once").click();
  await late;
  for (const tab of [page, viewer]) await expect(conversation(tab)).toContainText("Ben denied this");
  await expect(page.getByRole("alert")).toHaveCount(0);
  await theirs.close();

  await expect(card(page)).toContainText("rm -rf b");
  await context.setOffline(true);
  await expect(button(page, "Allow once")).toBeDisabled();
  await context.setOffline(false);
  await expect(button(page, "Allow once")).toBeEnabled();
  await field(page).press("Escape");
  await page.keyboard.press("a");
  await page.keyboard.press("r");
  await page.keyboard.type("rather not");
  await page.keyboard.press("Enter");
  await expect(conversation(page)).toContainText("Ana denied this: rather not");
  await expect(card(page)).toContainText("rm -rf c");
  await page.keyboard.press("a");
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(button(page, "Running rm -rf c; sleep 600")).toBeVisible();
  await page.reload();
  await expect(conversation(page)).toContainText("Ana allowed this once");
  await button(page, "Stop").click();
  await expect(conversation(page)).toContainText("Stopped by Ana");
});

test("a card takes its keys before the rest of the page has heard of it", { tag: "@full" }, async ({
  page,
  me,
  model,
}) => {
  const chat = await me.chat();
  model.on("Tidy", removing("build"));
  await page.goto(`t/${chat.id}`);
  await field(page).press("Escape");
  await page.route(`**/v1/sessions/${chat.id}`, () => {});
  await me.api.POST("/api/v1/sessions/{id}/messages", {
    params: { path: { id: chat.id } },
    body: { text: "Tidy up" },
  });
  await expect(card(page)).toContainText("rm -rf build");
  await page.keyboard.press("a");
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(conversation(page)).toContainText("Ana allowed this once");
});

test("the home page lists what needs an answer, and takes it in place", { tag: "@full" }, async ({
  page,
  me,
  model,
}) => {
  model.on("Tidy", removing("build"));
  model.on("Plan", { calls: [["clarify", { question: "For which day?" }]] });
  await page.goto("");
  for (const text of ["Tidy the repository", "Plan the release"])
    await me.api.POST("/api/v1/sessions/{id}/messages", {
      params: { path: await me.chat() },
      body: { text },
    });
  const list = page.getByRole("region", { name: "Needs you" });
  await expect(list.getByRole("link")).toHaveCount(2);
  await checkScreen(page, "home-needs-you");
  await list.getByLabel("Your answer").fill("Friday");
  await button(page, "Answer").click();
  await button(page, "Allow once").click();
  await expect(list).toBeHidden();
  await expect.poll(() => model.requests.map(({ messages }) => messages.at(-1)?.content)).toContain("Friday");
});
