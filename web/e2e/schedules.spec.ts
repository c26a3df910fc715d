import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect } from "@playwright/test";
import { conversation } from "./chat/support";
import { projectOf } from "./support/lists";
import { fire, scheduleOf } from "./support/schedules";
import { checkScreen, controlsOf } from "./support/screen";
import { body, test } from "./support/stack";

test.use({ timezoneId: "Europe/Berlin" });

test("a schedule is made from a template, run, edited, paused and deleted", async ({ page, me, model }) => {
  const { field, button, choose, answer } = controlsOf(page);
  model.on("this week", { text: "**Three** things were done, and <b>one</b> is open." });
  await page.goto("schedules");
  await expect(page.getByText("The scheduler is running")).toBeVisible();
  await checkScreen(page, "schedules-empty");
  await page.getByRole("link", { name: "Weekly summary" }).click();
  const meaning = page.getByRole("status", { name: "What it means" });
  await expect(meaning.getByRole("listitem")).toHaveText([/5:00 PM/, /Fri.*5:00 PM/, /Fri.*5:00 PM/]);
  await checkScreen(page, "schedule-new");

  await field("When").fill("0 9 30 2 *");
  await expect(meaning).toContainText(/never/i);
  await meaning.scrollIntoViewIfNeeded();
  await checkScreen(page, "schedule-refused");
  await button("Weekdays").click();
  await button("Time zone: Europe/Berlin").click();
  await page.getByRole("option", { name: "America/New York" }).click();
  await page.reload();
  await expect(field("When")).toHaveValue("weekdays at 9am");
  await expect(meaning.getByRole("listitem").first()).toContainText("9:00 AM");
  await button("Create schedule").click();
  await expect(page.getByRole("region", { name: "When" })).toContainText("America/New York");

  await button("Run now").click();
  const runs = page.getByRole("list", { name: "History" }).getByRole("listitem");
  await expect(runs).toHaveText([
    /Succeeded.*Three things were done, and <b>one<\/b> is open.*Started by you/,
  ]);
  await checkScreen(page, "schedule");
  await runs.getByRole("link").click();
  await expect(conversation(page)).toContainText("things were done");
  await checkScreen(page, "schedule-run");
  await page.getByRole("main").getByRole("link", { name: "Weekly summary" }).click();

  await choose("Manage Weekly summary", "Edit");
  await field("Most runs").fill("10");
  await field("Send results").selectOption("To chosen channels");
  await field("Email").check();
  await checkScreen(page, "schedule-edit");
  await button("Save").click();
  await expect(page.getByRole("region", { name: "When" })).toContainText("0 of 10 runs");
  expect(body(await me.api.GET("/api/v1/schedules")).items).toMatchObject([{ deliver: ["app", "email"] }]);

  await choose("Manage Weekly summary", "Run with a note");
  await field("Note").fill("Leave out Friday.");
  await checkScreen(page, "schedule-note");
  await answer("Run now");
  await expect(runs).toHaveText([/Succeeded/, /Succeeded/]);
  expect(JSON.stringify(model.requests.at(-1)?.messages)).toContain("Leave out Friday.");

  await choose("Manage Weekly summary", "Pause");
  await expect(button("Resume")).toBeVisible();
  await expect(page.getByRole("list", { name: "Next runs" })).toBeHidden();
  await button("Resume").click();
  await expect(page.getByRole("list", { name: "Next runs" })).toBeVisible();
  await choose("Manage Weekly summary", "Delete");
  await answer("Delete schedule");
  await expect(page.getByText("No schedules yet")).toBeVisible();
  expect(body(await me.api.GET("/api/v1/schedules")).items).toEqual([]);
});

test("a schedule that keeps failing pauses, and the agent is asked to fix it", { tag: "@full" }, async ({
  page,
  me,
  model,
}) => {
  const { button } = controlsOf(page);
  const project = await projectOf(me, "Billing");
  await scheduleOf(me, "Invoice reminders", {
    project_id: project.id,
    schedule: "every month on the 1st at 9am",
  });
  await scheduleOf(me, "Leap day", { timezone: "Europe/Berlin" });
  model.on("Nightly import", { error: "The prompt is too long." });
  await scheduleOf(me, "Nightly import", { schedule: "* * * * * *" });
  model.on(
    "failed",
    { calls: [["cronjob", { action: "update", job_id: "Nightly import", schedule: "every day at 2am" }]] },
    { text: "It now runs at night." },
  );
  await page.goto("schedules");
  await expect(page.getByRole("list", { name: "Mine" })).toContainText(/Nightly import\s*Paused\s*Failed/);
  await checkScreen(page, "schedules");
  await page.getByRole("main").getByRole("link", { name: "Nightly import" }).click();
  await expect(page.getByText("Paused after 3 failures in a row")).toBeVisible();
  await expect(page.getByRole("list", { name: "History" })).toContainText("The prompt is too long.");
  await checkScreen(page, "schedule-failed");

  await page.getByRole("list", { name: "History" }).getByRole("link").first().click();
  await expect(conversation(page)).toContainText("The prompt is too long.");
  await checkScreen(page, "schedule-run-failed");
  await button("Fix with agent").click();
  await expect(conversation(page)).toContainText("It now runs at night.");
  await expect(button("Fix with agent")).toBeHidden();
  await page.getByRole("button", { name: /1 step/ }).click();
  await expect(conversation(page)).toContainText("Changed a schedule: Nightly import, every day at 2am");
  await expect(page.getByText("Every day at 02:00")).toBeAttached();
  await checkScreen(page, "schedule-run-fixed");
});

test("the copied command runs a schedule, which a viewer only reads", { tag: "@full" }, async ({
  page,
  context,
  me,
  newPerson,
  model,
}) => {
  const ben = await newPerson("Ben");
  const project = await projectOf(me, "Billing", [ben, "viewer"]);
  const schedule = await scheduleOf(me, "Release notes", { project_id: project.id });
  await page.route("**/schedules/heartbeat", (route) =>
    route.fulfill({ json: { beat_at: "2026-01-05T09:00:00Z", is_alive: false } }),
  );
  await page.goto("chats");
  await expect(page.getByRole("heading", { name: "Chats", level: 1 })).toBeVisible();
  await page.keyboard.press("g");
  await page.keyboard.press("s");
  await page.getByRole("main").getByRole("link", { name: "Release notes" }).click();
  await expect(page.getByText("No worker is running schedules")).toBeVisible();
  await page.getByText("Details").click();
  await page.getByText("Run it from another system").click();
  await expect(page.getByRole("definition").first()).toHaveText("Billing");
  await checkScreen(page, "schedule-details");

  model.on("Release notes", { calls: [["clarify", { question: "Which version?" }]] });
  const { key } = body(await me.api.POST("/api/v1/api-keys", { body: { name: "CI" } }));
  const command = await page.locator("pre", { hasText: "curl" }).innerText();
  await promisify(execFile)("sh", ["-c", command], { env: { PATH: process.env.PATH, STOA_API_KEY: key } });
  await expect(page.getByText("A run is waiting for an answer")).toBeVisible();
  expect(JSON.stringify(model.requests[0]?.messages)).toContain("Anything that this run should know");
  await expect(fire(me, schedule)).rejects.toThrow("busy");

  await ben.signIn(context);
  await page.reload();
  await expect(page.getByRole("list", { name: "History" })).toContainText("Started by Ana");
  await expect(page.getByRole("main").getByRole("button")).toHaveCount(0);
  await checkScreen(page, "schedule-viewer");
});
