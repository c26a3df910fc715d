import { expect } from "@playwright/test";
import { conversation, expectIdle, openFiles, say } from "./chat/support";
import {
  browserOf,
  cardIn,
  changesPanel,
  finishTask,
  isPhone,
  openReview,
  reviewBar,
  running,
  stored,
  writing,
} from "./support/board";
import { workspaceOf } from "./support/files";
import { projectOf } from "./support/lists";
import { checkScreen, controlsOf } from "./support/screen";
import { test } from "./support/stack";

const billing = (total: string) =>
  `def total(net, tax):\n    """What the customer pays."""\n    return ${total}\n`;

test("two people take a task through an approval, requested changes and acceptance, and a viewer watches", async ({
  page,
  browser,
  me,
  model,
  newPerson,
}) => {
  const [ben, vera] = [await newPerson("Ben Okafor"), await newPerson("Vera")];
  const project = await projectOf(me, "Billing", [ben, "editor"], [vera, "viewer"]);
  const files = await workspaceOf(me, project.id);
  await files.write("billing.py", billing("net + tax"));
  await files.write("build/old.txt", "stale\n");
  model.on(
    "Fix the tax bug",
    running("rm -rf build"),
    running("grep -q rate billing.py"),
    writing("billing.py", billing("net * (1 + tax)")),
    { text: "Tax is now applied as a **rate**." },
  );
  model.on("Changes requested", writing("billing.py", billing("round(net * (1 + tax), 2)")), {
    text: "It is rounded now.",
    holdAfter: 1,
  });
  const [bens, veras] = [await browserOf(browser, ben), await browserOf(browser, vera)];
  for (const each of [page, bens, veras]) {
    await each.goto(`board?project=${project.id}`);
    await expect(each.getByText("No tasks here")).toBeVisible();
  }
  const [ana, his] = [controlsOf(page), controlsOf(bens)];
  const title = "Fix the tax bug";

  await ana.button("New task").click();
  await ana.field("What should the agent do?").fill(title);
  await ana.button("Options").click();
  await ana.field("Reviewer").selectOption("Ben Okafor");
  await ana.answer("Start");
  for (const each of [page, bens, veras])
    await expect(await cardIn(each, "In progress", title)).toContainText("Needs approval: rm -rf build");
  await (await cardIn(page, "In progress", title)).getByRole("link").click();
  await ana.button("Allow once").click();
  await expect(ana.button("Status: Review")).toBeVisible();
  await expect(page.getByRole("group", { name: "Review" })).toContainText("review by Ben Okafor");
  await checkScreen(page, "review-chat");

  const panel = await openReview(bens, title);
  await expect(panel).toContainText(/Request.*Fix the tax bug.*summary.*applied as a rate/);
  await expect(panel.getByRole("list", { name: "Commands" }).getByRole("link")).toHaveText([
    "rm -rf build exit 0",
    "grep -q rate billing.py exit 1",
  ]);
  await expect(panel).toContainText(/2 files changed \+1 −2.*billing\.py.*build\/old\.txt.*Deleted/);
  await expect(panel.locator("ins mark")).toHaveText(["* (1 ", ")"]);
  await checkScreen(bens, "review");
  await his.button("Comment on billing.py, line 3").click();
  await bens.keyboard.type("Round to <b>cents</b>");
  await checkScreen(bens, "review-comment");

  const read = await openReview(veras, title);
  await expect(read.locator("ins")).toContainText("net * (1 + tax)");
  await checkScreen(veras, "review-viewer");
  const changing =
    /^(Accept|Request changes|Undo|Comment on|Status:|Owner:|Move |New task|Add a task|Start|Send)/;
  await expect(veras.getByRole("button", { name: changing, includeHidden: true })).toHaveCount(0);
  await expect(veras.locator("[draggable=true]")).toHaveCount(0);

  await reviewBar(bens).getByRole("button", { name: "Request changes" }).click();
  await his.field("What should change?").fill("Nearly.");
  await checkScreen(bens, "review-request");
  await his.answer("Send to the agent");
  await expect(ana.button("Status: In progress")).toBeVisible();
  await expect(conversation(page)).toContainText(
    /Changes requested\. Nearly\..*Round to <b>cents<\/b>.*Ben Okafor/s,
  );
  await expect
    .poll(() => JSON.stringify(model.requests.at(-1)))
    .toContain("billing.py, line 3:\\n\\n    return net * (1 + tax)");
  model.release();

  for (const each of [panel, read]) {
    await expect(each).toContainText(/Nearly.*It is rounded now.*1 file changed \+1 −1/s);
    await expect(each.locator("del")).toHaveText("    return net * (1 + tax)");
  }
  await expect(panel.getByRole("textbox")).toHaveCount(0);
  await checkScreen(bens, "review-second-round");
  await panel.getByLabel("Changes of").selectOption("Everything");
  await expect(panel.locator("del")).toHaveText(["    return net + tax", "stale"]);

  await reviewBar(bens).getByRole("button", { name: "Accept" }).click();
  await expect(await cardIn(bens, "Done", title)).toBeVisible();
  await expect(ana.button("Status: Done")).toBeVisible();
  await veras.goBack();
  if (isPhone()) await veras.goBack();
  await expect(await cardIn(veras, "Done", title)).toBeVisible();
  for (const each of [bens, veras]) await each.context().close();
});

test("a turn's changes give way to the next round, and an earlier turn says that it is one", {
  tag: "@phone",
}, async ({ page, me, model }) => {
  const { button, answer } = controlsOf(page);
  const lines = Array.from({ length: 30 }, (_, n) => `line ${n + 1}\n`).join("");
  const check = running("test -f count.txt");
  model.on("Count", check, { ...writing("count.txt", lines), text: "It is missing." }, check, {
    text: "Counted.",
  });
  model.on("Changes requested", writing("count.txt", `${lines}the end\n`), { text: "Ended." });
  const task = await finishTask(me, { text: "Count" });
  await page.goto(`t/${task.id}`);
  // The check that failed passed in the end, so it folds away with the rest.
  await expect(conversation(page)).toContainText(/1 step.*It is missing.*2 steps.*Counted/);
  await expect(conversation(page)).not.toContainText(/failed|exit 1/);
  await checkScreen(page, "review-mended");
  await page.getByRole("button", { name: /^1 step/ }).click();
  await expect(page.getByRole("button", { name: /Ran test -f count.txt.*exit 1/ })).toBeVisible();
  await page.getByRole("button", { name: /^1 file changed/ }).click();
  const panel = changesPanel(page);
  await button("Comment on count.txt, line 30").click();
  await page.keyboard.type("Say that it ends");
  await expect(reviewBar(page)).toContainText("1 comment not sent yet");
  await expect(panel.getByText("Sent when you request changes.")).toBeInViewport({ ratio: 1 });
  await checkScreen(page, "review-last-line");
  await reviewBar(page).getByRole("button", { name: "Request changes" }).click();
  await answer("Send to the agent");
  await expect(panel.locator("ins")).toHaveText(["the end"]);
  await expect(panel.getByLabel("Changes of")).toHaveValue("round");
  await expect(reviewBar(page)).toBeVisible();
  const warning = panel.getByRole("status").filter({ hasText: "This is an earlier turn" });
  await expect(warning).toBeHidden();

  await panel.getByLabel("Changes of").selectOption("Turn: Count");
  await expect(panel.locator("ins")).toHaveCount(30);
  await expect(warning).toBeInViewport();
  await checkScreen(page, "review-earlier-turn");
  await button("Show the latest").click();
  await expect(panel.locator("ins")).toHaveText(["the end"]);
  await expect(warning).toBeHidden();
});

test("Accept opens the next review and can be undone, and a draft outlives a reload", {
  tag: "@full",
}, async ({ page, me, model }) => {
  const { button, field, answer } = controlsOf(page);
  model.on("First", writing("a.txt", "one\n"));
  const [first, second] = [await finishTask(me, { text: "First" }), await finishTask(me, { text: "Second" })];
  await page.goto(`t/${first.id}?panel=changes`);
  await button("Comment on a.txt, line 1").click();
  await page.keyboard.type("Two");
  await page.reload();
  await expect(field("Your comment on a.txt, line 1")).toHaveValue("Two");
  await reviewBar(page).getByRole("button", { name: "Accept" }).click();
  await expect(page.getByRole("alertdialog")).toContainText("1 line comment will be discarded");
  await answer("Accept");
  await expect(page).toHaveURL(new RegExp(`t/${second.id}\\?panel=changes`));
  expect(await stored(me, first)).toMatchObject({ status: "done" });
  await button("Undo").click();
  await expect.poll(() => stored(me, first)).toMatchObject({ status: "in_review" });
});

test("any chat shows a turn's changes, and undoes them unless someone has edited since", {
  tag: "@full",
}, async ({ page, me, model }) => {
  const { button, answer } = controlsOf(page);
  const files = await workspaceOf(me);
  await files.write("run.sh", "echo hi\n");
  await files.write("notes.md", "old\n");
  model.on(
    "Prepare",
    running(
      "chmod +x run.sh; head -c 64 /dev/zero > logo.bin; seq 300000 > big.log; touch empty; ln -s run.sh start",
    ),
  );
  model.on("Write", writing("notes.md", "new\n"), writing("todo.md", "milk\n"));
  const chat = await me.chat("Prepare the release");
  await page.goto(`t/${chat.id}`);
  await say(page, "Write the notes");
  await expectIdle(page, 2);
  const panel = changesPanel(page);

  await page.getByRole("button", { name: /^5 files changed/ }).click();
  await expect(panel).toContainText(
    /big\.log.*Too large to compare: 2 MB.*An empty file.*Not text: 64 B.*from 644 to 755.*symbolic link/,
  );
  await expect(panel).not.toContainText("notes.md");
  await checkScreen(page, "changes-kinds");
  await button("Undo logo.bin").click();
  await answer("Undo changes");
  await expect(panel).toContainText("4 files changed");
  await expect(files.read("logo.bin")).rejects.toThrow();

  await panel.getByLabel("Changes of").selectOption("Turn: Write the notes");
  await files.write("notes.md", "mine\n");
  await button("Undo this turn").click();
  await answer("Undo changes");
  await expect(panel.getByRole("alert")).toContainText(/edited since.*notes\.md/);
  await checkScreen(page, "changes-refused");
  await page.reload();
  await expect(panel).toContainText(/notes\.md.*Edited since.*todo\.md(?!.*Edited since)/);
  await checkScreen(page, "changes-edited-since");
  expect([await files.read("notes.md"), await files.read("todo.md")]).toEqual(["mine\n", "milk\n"]);
  await files.write("notes.md", "new\n");
  await button("Undo this turn").click();
  await answer("Undo changes");
  await expect(panel).toContainText("No files changed");
  expect(await files.read("notes.md")).toBe("old\n");
  await button("Close panel").click();
  await expect(conversation(page).getByRole("button", { name: /files? changed/ })).toHaveText([/^4 files/]);
  await expect(conversation(page)).toContainText("Ana undid the agent's changes to notes.md, todo.md");
  await checkScreen(page, "changes-undone");
});

test("an own copy's conflicts are named, settled by the agent and merged", { tag: "@full" }, async ({
  page,
  me,
  model,
}) => {
  const { button, answer, dialog } = controlsOf(page);
  const files = await workspaceOf(me);
  await files.write("price.txt", "10\n");
  model.on("Raise", writing("price.txt", "12\n"), writing("why.txt", "Costs\n"));
  model.on(
    "Settle the conflicts",
    { calls: [["read_file", { path: "price.txt" }]] },
    writing("price.txt", "13\n"),
    { text: "Settled." },
  );
  const task = await finishTask(me, { text: "Raise the price", own_copy: true });
  await files.write("price.txt", "11\n");
  await page.goto(`t/${task.id}`);
  await openFiles(page);
  await expect(page.getByText(/^Own copy of /)).toBeVisible();
  await expect(page.getByRole("treeitem", { name: /why\.txt/ })).toBeVisible();
  await button("Close panel").click();

  await button("Accept").click();
  await expect(dialog.getByRole("list", { name: "Files" })).toHaveText("price.txt");
  await checkScreen(page, "review-conflicts");
  await answer("Ask the agent to settle");
  await expect(conversation(page)).toContainText("Settled.");
  expect(JSON.stringify(model.requests.at(-1))).toContain("<<<<<<< this task");
  expect(await files.read("price.txt")).toBe("11\n");
  await button("Accept").click();
  await expect(page.getByText("Accepted and merged: Raise the price")).toBeVisible();
  expect([await files.read("price.txt"), await files.read("why.txt")]).toEqual(["13\n", "Costs\n"]);
});

test("many and long changes come in parts, and what was not recorded is said", { tag: "@full" }, async ({
  page,
  me,
  model,
}) => {
  const { button } = controlsOf(page);
  model.on(
    "Generate",
    running(
      "for n in 1 2 3; do seq 140000 > a$n.txt; done; for n in $(seq 10 39); do echo $n > b$n.txt; done",
    ),
  );
  model.on("Inflate", running("for n in $(seq 201); do truncate -s 10000000 hole$n; done"));
  const chat = await me.chat("Generate the tables");
  await page.goto(`t/${chat.id}?panel=changes`);
  const panel = changesPanel(page);
  const file = (name: string) => panel.locator("section").filter({ hasText: name });
  await expect(panel).toContainText("33 files changed");
  await expect(file("a1.txt").locator("ins")).toHaveCount(120);
  await file("a1.txt").getByRole("button", { name: "Show 1,000 more lines" }).click();
  await expect(file("a1.txt").locator("ins")).toHaveCount(1120);
  await file("b10.txt").getByRole("button", { name: "Show the diff" }).click();
  await expect(file("b10.txt").locator("ins")).toHaveText("10");
  await panel.locator("section").last().scrollIntoViewIfNeeded();
  await expect(file("b39.txt")).toBeVisible();

  await button("Close panel").click();
  await say(page, "Inflate them");
  await expectIdle(page, 2);
  await button("Chat actions").press("d");
  await expect(panel).toContainText(/could not be recorded.*\.stoaignore/);
});
