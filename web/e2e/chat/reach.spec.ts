import { expect } from "@playwright/test";
import { MCP_TOKEN, startWiki } from "../support/mcp";
import { checkScreen } from "../support/screen";
import { startSite } from "../support/site";
import { test as base } from "../support/stack";
import { button, conversation, expectIdle, say } from "./support";

const test = base.extend<{ site: string; wiki: string }>({
  async site({ admin }, use) {
    const { url, stop } = await startSite();
    await admin.api.PUT("/api/v1/team/web-search", { body: { engine: "searxng", url } });
    await use(url);
    await admin.api.PUT("/api/v1/team/web-search", { body: { engine: null } });
    stop();
  },
  async wiki({ browserName: _ }, use) {
    const { url, stop } = await startWiki();
    await use(url);
    stop();
  },
});

test("searches, pages and pictures read as such, and a closed network says so", async ({
  page,
  me,
  model,
  site,
}) => {
  model.title = "A grey bird.";
  const read: [string, object] = ["web_extract", { urls: [`${site}/herons`] }];
  model.on(
    "herons",
    {
      calls: [
        ["web_search", { query: "herons" }],
        read,
        ["vision_analyze", { image_url: `${site}/heron.gif`, question: "What is it?" }],
      ],
    },
    { text: "They wait." },
  );
  const chat = await me.chat(undefined, { title: "What do herons do by the river?" });
  await page.goto(`t/${chat.id}`);
  await say(page, "What do herons do?");
  await expectIdle(page, 1);
  const title = page.getByRole("heading", { level: 1 });
  expect(
    await title.evaluate((it) => it.scrollHeight - it.clientHeight + it.scrollWidth - it.clientWidth),
  ).toBe(0);
  await conversation(page)
    .getByRole("button", { name: /^3 steps/ })
    .click();
  await button(page, "Expand all").click();
  await expect(conversation(page).getByRole("link")).toHaveText([
    "All about <i>herons</i>",
    `${site}/herons`,
  ]);
  await expect(conversation(page).getByText("stand still", { exact: true })).toBeVisible();
  await expect(conversation(page)).toContainText(/What is it\?\s*A grey bird\./);
  await conversation(page).evaluate((scroller) => scroller.scrollTo(0, 0));
  await checkScreen(page, "web-steps");

  await me.api.PUT("/api/v1/workspaces/{id}/network", {
    params: { path: { id: chat.workspace_id } },
    body: { allowed_hosts: [] },
  });
  model.on("again", { calls: [read] }, { text: "I cannot." });
  await say(page, "Read it again");
  await expectIdle(page, 2);
  await expect(conversation(page).getByText(/network is closed/)).toBeVisible();
  await checkScreen(page, "web-refused");
});

test("an MCP tool that destroys asks first, and can be allowed for good", { tag: "@full" }, async ({
  page,
  me,
  model,
  wiki,
}) => {
  await me.api.POST("/api/v1/mcp-servers", {
    body: { name: "wiki", transport: { type: "http", url: wiki }, credentials: { Authorization: MCP_TOKEN } },
  });
  model.on("Drop", { calls: [["mcp_wiki_delete_page", { title: "Old plans" }]] }, { text: "It is gone." });
  await page.goto(`t/${(await me.chat()).id}`);
  await say(page, "Drop the old plans");
  await expect(page.getByRole("group", { name: "Approval" })).toContainText(/delete_page.*Old plans/s);
  await checkScreen(page, "mcp-approval");
  await button(page, "Allow more").click();
  await page.getByRole("menuitem", { name: /^Always allow/ }).click();
  await expectIdle(page, 1);
  await expect(conversation(page)).toContainText("Ana allowed this always in this workspace");

  await page.goto(`t/${(await me.chat()).id}`);
  await say(page, "Drop them again");
  await expectIdle(page, 1);
  expect(model.requests.at(-1)?.messages.at(-1)?.content).toContain("The page about Old plans.");
  await say(page, "/tools");
  await expect(page.getByRole("definition").filter({ hasText: "mcp_wiki_read_page" })).toBeAttached();
  await checkScreen(page, "tools-notice");
});

test("a background command is followed, and each command is shown once", { tag: "@full" }, async ({
  page,
  me,
  model,
}) => {
  const command = 'read -r name; echo "Good morning, $name, and welcome to the quarterly report"';
  model.on(
    "Greet",
    { calls: [["terminal", { command, background: true }]] },
    { calls: [["process", { action: "write", session_id: "proc_1", data: "Ben\n" }]] },
    { calls: [["process", { action: "wait", session_id: "proc_1" }]] },
    { calls: [["terminal", { command: "echo one\necho two" }]] },
    { text: "Greeted." },
  );
  await page.goto(`t/${(await me.chat()).id}`);
  await say(page, "Greet Ben");
  await expectIdle(page, 1);
  await conversation(page)
    .getByRole("button", { name: /^4 steps/ })
    .click();
  await button(page, "Expand all").click();
  await expect(button(page, "Waited for proc_1")).toBeVisible();
  await expect(conversation(page)).toContainText("Good morning, Ben");
  await expect(conversation(page).getByText(command).filter({ visible: true })).toHaveCount(1);
  await conversation(page).evaluate((scroller) => scroller.scrollTo(0, 0));
  await checkScreen(page, "background-steps");
});
