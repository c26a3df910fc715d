import { expect } from "@playwright/test";
import { checkScreen } from "../support/screen";
import { test } from "../support/stack";
import { button, conversation, expectIdle, field, said, say } from "./support";

test("subagents are live rows that open their transcripts, and their approvals rise", async ({
  page,
  me,
  model,
}) => {
  const todos = [
    { id: "1", content: "Split the work", status: "completed" },
    { id: "2", content: "Collect the reviews", status: "in_progress" },
    { id: "3", content: "Write the report", status: "pending" },
  ];
  model.on(
    "Review it all",
    { calls: [["todo", { todos }]] },
    { calls: [["delegate_task", { tasks: [{ goal: "Check the README" }, { goal: "Check naming" }] }]] },
    { calls: [["todo", { merge: true, todos: [{ id: "2", status: "completed" }] }]] },
    { text: "Reviewed." },
  );
  model.on(
    "Check the README",
    { calls: [["terminal", { command: "rm -rf docs" }]] },
    { text: "It reads well.", holdAfter: 2 },
  );
  model.on("Check naming", { calls: [["terminal", { command: "sleep 600" }]] });
  await page.goto(`t/${(await me.chat()).id}`);
  await say(page, "Review it all");
  const rows = page.getByRole("list", { name: "Subagents" }).getByRole("listitem");
  await expect(rows).toHaveText([/README Waiting for approval/, /naming Running sleep 600/]);
  await expect(page.getByRole("group", { name: "Approval" })).toContainText("subagent “Check the README”");
  await checkScreen(page, "subagents");
  await button(page, "Allow once").click();
  await expect(rows.first()).toContainText("Ana allowed rm -rf docs once");
  await button(page, "Stop Check naming").click();
  await expect(rows.last()).toContainText("Stopped");

  await rows.first().getByRole("link").click();
  await expect(conversation(page).getByText("It reads", { exact: true })).toBeVisible();
  await expect(button(page, "Brief from the agent")).toBeVisible();
  model.release();
  await expectIdle(page, 1);
  for (const control of [field(page), said(page), button(page, "Retry")])
    await expect(control).toHaveCount(0);
  await checkScreen(page, "subagent-transcript");
  await page.getByRole("link", { name: /^Back/ }).click();
  await expect(conversation(page)).toContainText("Reviewed.");
  await expect(conversation(page)).not.toContainText("Interrupted");

  const checklist = page.getByRole("region", { name: "Checklist" });
  await checklist.getByRole("button", { name: "Write the report 2 of 3 done" }).click();
  await expect(checklist.getByRole("listitem")).toHaveText([/^Done/, /^Done/, /^To do/]);
  await conversation(page)
    .getByRole("button", { name: /^3 steps/ })
    .click();
  await expect(rows).toHaveText([/Done/, /Stopped/]);
  await checkScreen(page, "checklist");
});

test("a goal is set from the home page, goes on by itself, and can be paused, resumed and cleared", async ({
  page,
  me: _,
  model,
}, { project }) => {
  model.verdicts.push({ verdict: "continue", reason: "Two tests still fail." });
  model.on("Continuing toward", { text: "I am on it.", holdAfter: 2 });
  await page.goto("");
  if (project.name === "phone") await button(page, "Chat options").click();
  await page.getByRole("button", { name: "Set a goal" }).click();
  await page.getByLabel("Goal", { exact: true }).fill("All tests pass");
  await page.getByLabel("Most turns").fill("5");
  await checkScreen(page, "goal-dialog");
  await page.getByRole("button", { name: "Start" }).click();

  const strip = page.getByRole("region", { name: "Goal" });
  await expect(strip).toContainText(/Turn 2 of 5 · .* tokens · Judged not done: Two tests still fail/);
  await expect(button(page, "Continuing toward the goal")).toBeVisible();
  await expect(said(page)).toHaveCount(1);
  await checkScreen(page, "goal");
  await say(page, "/terminal echo later");
  await expect(button(page, "Remove from queue")).toBeVisible();
  for (const name of ["Steer now", "Edit queued message"]) await expect(button(page, name)).toHaveCount(0);
  await button(page, "Remove from queue").click();
  await expect(said(page)).toHaveCount(1);
  await button(page, "Pause goal").click();
  await expect(strip).toContainText("Paused");
  model.release();
  await expectIdle(page, 2);
  await expect(button(page, "Retry")).toHaveCount(1);
  await button(page, "Resume goal").click();
  await expect(strip).toContainText(/Done in 1 turn.*It is reached/);
  await button(page, "Clear goal").click();
  await expect(strip).toBeHidden();
});

test("a run that is steered while it waits was not interrupted", { tag: "@full" }, async ({
  page,
  me,
  model,
}) => {
  model.on("Clean", { calls: [["terminal", { command: "rm -rf a" }]] });
  await page.goto(`t/${(await me.chat()).id}`);
  await say(page, "Clean up");
  await expect(button(page, "Allow once")).toBeVisible();
  await say(page, "And be brief");
  await button(page, "Steer now").click();
  await expect(button(page, "Steer now")).toBeHidden();
  await button(page, "Allow once").click();
  await expectIdle(page, 1);
  await page.reload();
  await expectIdle(page, 1);
  await expect(said(page)).toHaveCount(2);
  await expect(conversation(page)).not.toContainText("Interrupted");
});
