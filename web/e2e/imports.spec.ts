import { expect, type Page } from "@playwright/test";
import { conversation, say } from "./chat/support";
import { callOf, exportOf, hermesSession } from "./support/hermes";
import { projectOf } from "./support/lists";
import { PLAIN_REPLY } from "./support/model";
import { checkScreen, controlsOf } from "./support/screen";
import { test } from "./support/stack";

const HOSTILE = "<img src=x onerror=alert(1)> Tax";
const SUMMARY = `[CONTEXT COMPACTION — REFERENCE ONLY] Earlier turns were compacted. Avoid repeating it:
Tax is a rate.

--- END OF CONTEXT SUMMARY — respond to the message below, not the summary above ---`;
const exchange = (question: string) => [
  { role: "user", content: question },
  { role: "assistant", content: "Done." },
];
const HISTORY = exportOf(
  hermesSession("tax", { title: HOSTILE }, [
    { role: "assistant", content: SUMMARY },
    { role: "user", content: "Run the tests" },
    callOf("call_1", "terminal", { command: "npm test" }),
  ]),
  hermesSession("cron_1", { source: "cron", title: "Morning digest" }, exchange("Sum up the news")),
  hermesSession("helper", { source: "subagent", title: "Check the links" }, exchange("Check them")),
  "{ this line is broken",
);

async function chooseFiles(page: Page, ...files: (typeof HISTORY)[]) {
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    controlsOf(page).button("Choose files").click(),
  ]);
  await chooser.setFiles(files);
}

test.use({ serverSettings: { STOA_MAX_UPLOAD_MB: "1" } });

test("an export is previewed, imported, continued and undone", async ({ page, me }) => {
  const { button, answer } = controlsOf(page);
  const main = page.getByRole("main");
  const section = (name: string) => main.getByRole("region", { name });
  await page.goto("");
  await main.getByRole("link", { name: "Move in from Hermes" }).click();
  await expect(main).toContainText("stoa import ~/.hermes");
  await checkScreen(page, "import-empty");
  await chooseFiles(page, HISTORY);
  await checkScreen(page, "import-chosen");
  await button("Upload and preview").click();
  await expect(main).toContainText("3 chats would come");

  await page.reload();
  await expect(section("Refused").getByRole("listitem")).toHaveCount(1);
  await checkScreen(page, "import-preview");
  expect((await me.api.GET("/api/v1/sessions")).data?.items).toEqual([]);
  await button("Import").click();
  await expect(main).toContainText("3 chats came");
  await section("What came")
    .getByRole("button", { name: /^Chats/ })
    .click();
  await expect(section("What came").getByRole("link")).toHaveCount(3);
  await checkScreen(page, "import-result");

  await main.getByRole("link", { name: HOSTILE }).click();
  await conversation(page).getByRole("button", { name: "1 step" }).click();
  await expect(conversation(page)).toContainText("no result");
  await conversation(page).getByRole("button", { name: "Summary of earlier messages" }).click();
  await expect(conversation(page)).toContainText("Tax is a rate.");
  await expect(conversation(page)).not.toContainText("CONTEXT");
  await checkScreen(page, "import-chat");

  await page.goto("chats");
  await button("Kind").click();
  await page.getByRole("menuitemradio", { name: "Scheduled runs" }).click();
  await expect(main.getByRole("link", { name: "Morning digest" })).toBeVisible();
  await button("Scheduled runs").click();
  await page.getByRole("menuitemradio", { name: "Subagents" }).click();
  await main.getByRole("link", { name: "Check the links" }).click();
  await say(page, "And once more");
  await expect(conversation(page)).toContainText(PLAIN_REPLY);

  await page.goto("settings/import");
  await expect(section("Past imports")).toContainText("Imported");
  await checkScreen(page, "import-past");
  await button("Undo sessions.jsonl").click();
  await answer("Undo import");
  await expect(section("Kept").getByRole("link")).toHaveText(["Check the links"]);
  await expect(page.getByRole("link", { name: HOSTILE })).toHaveCount(0);
  await checkScreen(page, "import-undone");
});

test("what cannot be imported says why, and a project's members are warned of", { tag: "@full" }, async ({
  page,
  me,
  isMobile,
}) => {
  const { button, field, choose } = controlsOf(page);
  const main = page.getByRole("main");
  await projectOf(me, "Billing");
  await page.goto("chats");
  await choose("Import", "Move in from Hermes");
  await chooseFiles(page, { ...HISTORY, name: "state.db", buffer: Buffer.alloc(1_500_000) });
  await expect(main).toContainText("If there is a “state.db-wal”");
  await button("Upload and preview").click();
  await expect(page.getByRole("alert")).toContainText(/“state.db”.*large.*stoa import/);
  await checkScreen(page, "import-too-large");

  await button("Remove state.db").click();
  await chooseFiles(page, HISTORY);
  await field("Where it goes").selectOption("Billing");
  await field("Subagents").uncheck();
  await button("Upload and preview").click();
  await expect(main).toContainText("2 chats would come");
  await expect(main).toContainText("Every member of “Billing” will be able to read it all.");
  await button("Import and share").click();
  await expect(main).toContainText("2 chats came into “Billing”");
  // A phone has no sidebar.
  if (!isMobile)
    await expect(page.getByRole("navigation").getByRole("link", { name: HOSTILE })).toBeVisible();
  await main.getByRole("link", { name: "See the chats" }).click();
  await expect(main.getByRole("link", { name: HOSTILE })).toBeVisible();
});
