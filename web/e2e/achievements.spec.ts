import { readFile } from "node:fs/promises";
import { expect } from "@playwright/test";
import { conversation, say } from "./chat/support";
import { callOf, exportOf, hermesSession, startImport } from "./support/hermes";
import { checkScreen, controlsOf } from "./support/screen";
import { body, test } from "./support/stack";

const TITLE = "<b>Forty</b> helpers";
/** Enough for Subagent Commander's second tier. */
const DELEGATIONS = Array.from({ length: 40 }, (_, n) => [
  callOf(`call_${n}`, "delegate_task", { goal: "Count" }),
  { role: "tool", tool_call_id: `call_${n}`, tool_name: "delegate_task", content: "Three" },
]).flat();
const HISTORY = exportOf(
  hermesSession("many", { title: TITLE }, [{ role: "user", content: "Go" }, ...DELEGATIONS]),
);

test("badges arrive live, are filtered, lead to their chats and are exported", async ({ page, me }) => {
  const { button, field, dialog, answer } = controlsOf(page);
  const cards = page.getByRole("region", { name: "Badges" }).getByRole("heading", { level: 3 });
  const summary = page.getByRole("region", { name: "Summary" });
  await page.goto("more");
  await page.getByRole("main").getByRole("link", { name: "Achievements" }).click();
  await expect(summary).toContainText("0 of 60 unlocked");
  await checkScreen(page, "achievements-empty");

  await startImport(me, HISTORY);
  await expect(summary).toContainText(/1 of 60 unlocked.*Top tier Silver/);
  await expect(cards.first()).toHaveText("Subagent Commander");
  await expect(cards.last()).toHaveText("A secret badge");
  await button("Rescan").click();
  await expect(page.getByText("Counted 1 chat again.")).toBeVisible();
  await checkScreen(page, "achievements");

  await page.getByRole("radio", { name: "Unlocked" }).click();
  await field("Category").selectOption("Lifestyle");
  await page.reload();
  await expect(page.getByText("No badges match")).toBeVisible();
  await page.goBack();
  await expect(cards).toHaveText(["Subagent Commander"]);

  await button("Export").click();
  await field("Format").selectOption("Markdown");
  await checkScreen(page, "achievements-export");
  const [download] = await Promise.all([page.waitForEvent("download"), answer("Download")]);
  const exported = await readFile(await download.path(), "utf8");
  expect(exported).toContain("Subagent Commander");
  expect(exported).not.toContain("Forty");

  await cards.getByRole("link").click();
  const tiers = dialog.getByRole("list", { name: "Tiers" }).getByRole("listitem");
  await expect(tiers).toHaveText([
    /Copper 5 Mar 5, 2025/,
    /Silver 40 Mar 5, 2025/,
    /Gold 100 Not yet/,
    /Diamond/,
    /Olympian/,
  ]);
  await checkScreen(page, "achievement");
  await dialog.getByRole("link", { name: TITLE }).click();
  await expect(conversation(page)).toContainText("40 steps");

  await say(page, "/badges list --state unlocked");
  await expect(page.getByRole("main").getByRole("code")).toHaveText(/^Subagent Commander +Silver/);
  await checkScreen(page, "achievements-notice");
});

test("a profile can tell the agent of them", { tag: "@full" }, async ({ page, me }) => {
  const path = body(await me.api.POST("/api/v1/profiles", { body: { name: "coach" } }));
  await page.goto(`settings/profiles?profile=${path.id}`);
  await page.getByRole("switch", { name: "Tell the agent of achievements" }).click();
  await page.getByRole("button", { name: /^Save/ }).click();
  const stored = async () => body(await me.api.GET("/api/v1/profiles/{id}", { params: { path } }));
  await expect.poll(stored).toMatchObject({ with_achievements: true });
});
