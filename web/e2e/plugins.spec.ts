import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { expect, type Page } from "@playwright/test";
import { pick, planned, zipOf } from "./support/bundles";
import { MCP_TOKEN, startWiki } from "./support/mcp";
import { PLAIN_REPLY } from "./support/model";
import { checkScreen, controlsOf } from "./support/screen";
import { test as base, body, type Person } from "./support/stack";
import { MARKUP, watchMarkup } from "./support/untrusted";

const STANDUP = resolve("../fixtures/standup-plugin");
const CATALOGUE = resolve("../crates/achievements/catalogue.yaml");

const test = base.extend<{ root: Person }>({
  /** An admin who is signed in. Afterwards the plugins are as a new server has them. */
  async root({ newPerson, context, admin }, use) {
    const root = await newPerson("Ana", "admin");
    await root.signIn(context);
    await use(root);
    for (const { name, is_bundled, status, version } of body(await admin.api.GET("/api/v1/plugins")).items) {
      const at = { params: { path: { name } } };
      if (!is_bundled) {
        const dry = await admin.api.DELETE("/api/v1/plugins/{name}", {
          params: { path: { name }, query: { dry_run: true } },
        });
        await admin.api.DELETE("/api/v1/plugins/{name}", {
          params: { path: { name }, query: { plan_id: body(dry).id } },
        });
      }
      if (is_bundled && status === "disabled") await admin.api.POST("/api/v1/plugins/{name}/enable", at);
      if (status === "not_installed")
        await admin.api.POST("/api/v1/plugins", { params: { query: { bundled: name } } });
      if (is_bundled && version === "custom") await admin.api.PUT("/api/v1/plugins/{name}", at);
    }
  },
});

const row = (page: Page, name: string) =>
  page
    .getByRole("list", { name: "Plugins" })
    .getByRole("listitem")
    .filter({ has: page.getByRole("link", { name, exact: true }) });
const zipWith = (manifest: string) => ({
  name: "plugin.zip",
  buffer: zipOf({ "wiki/plugin.yaml": manifest }),
});

test("a plugin is installed, configured, used in a chat, disabled and removed", async ({ page, root }) => {
  const { field, button, answer, choose, dialog } = controlsOf(page);
  await page.goto("settings/plugins");
  await button("Install plugin").click();
  await pick(page, STANDUP);
  await expect(planned(page, "Changes").filter({ hasText: "command /standup" })).toContainText("Added");
  await checkScreen(page, "plugins-install");
  await answer("Install");
  await expect(row(page, "standup")).toContainText(/Enabled.*1 skill · 1 command · 2 hooks/);
  await checkScreen(page, "plugins-list");

  await row(page, "standup").getByRole("link").click();
  await field("max_items").fill("many");
  await button("Review changes").click();
  await expect(dialog.getByRole("alert")).toContainText("must be a whole number");
  await answer("Cancel");
  await field("max_items").fill("3");
  await checkScreen(page, "plugins-details");
  await button("Review changes").click();
  await expect(planned(page, "Settings")).toHaveText(["standup.max_items53"]);
  await answer("Save");
  await expect(button("Review changes")).toBeDisabled();
  await expect(field("max_items")).toHaveValue("3");

  await page.goto(`t/${(await root.chat("Write the stand-up")).id}`);
  await expect(page.getByText(PLAIN_REPLY)).toBeVisible();
  await expect(page.getByText("at most 3 lines")).toBeHidden();
  await button("Context from plugins").click();
  await expect(page.getByText("at most 3 lines")).toBeVisible();
  await expect(button("Retry")).toBeVisible();
  await checkScreen(page, "plugins-context");

  await page.goto("skills");
  await page.getByRole("link", { name: "standup-notes" }).click();
  await expect(page.getByText("This belongs to the plugin standup")).toBeVisible();
  await expect(button("Manage standup-notes").or(button("Add a file"))).toHaveCount(0);
  await checkScreen(page, "plugins-skill");
  await page.getByRole("link", { name: "Open the plugin" }).click();
  await choose("Manage standup", "Disable");
  await expect(planned(page, "Warnings")).toContainText("standup says: People who type /standup");
  await answer("Disable");
  await expect(page.getByText("Disabled", { exact: true })).toBeVisible();
  await choose("Manage standup", "Remove");
  await expect(dialog.getByText("Deletes or loses something")).toBeVisible();
  await checkScreen(page, "plugins-remove");
  await answer("Remove plugin");
  await expect(row(page, "northstar")).toBeVisible();
  await expect(row(page, "standup")).toHaveCount(0);
});

test("a plugin's secret stays hidden, and its breaking is reported", { tag: "@full" }, async ({
  page,
  root,
}) => {
  const { field, button, answer, choose, dialog } = controlsOf(page);
  const expectInert = watchMarkup(page);
  const wiki = await startWiki();
  const manifest = (version: string, more = "") => `name: wiki
version: ${version}
description: ${MARKUP}
colour: blue
settings:
  token: {secret: true, required: true, description: The wiki's key}
  language: {choices: [en, de], default: en}
  drafts: {type: boolean, description: Whether drafts are read too}
mcp_servers:
  pages: {url: "${wiki.url}", headers: {Authorization: "\${token}"}}
${more}`;
  try {
    await page.goto("settings/plugins");
    await button("Install plugin").click();
    await pick(page, zipWith(manifest("1.0.0")));
    await answer("Install");
    await expect(row(page, "wiki")).toContainText(`Needs settings${MARKUP}`);
    await row(page, "wiki").getByRole("link").click();
    await expect(page.getByText("colour in plugin.yaml means nothing")).toBeVisible();
    await field("token").fill(MCP_TOKEN);
    await field("drafts").selectOption("true");
    await button("Review changes").click();
    await expect(planned(page, "Settings")).toContainText(["true", "••••••••"]);
    await checkScreen(page, "plugins-settings-plan");
    await answer("Save");
    await expect(page.getByText("Enabled", { exact: true })).toBeVisible();
    await expect(field("token")).toHaveValue("");
    expect(await page.content()).not.toContain(MCP_TOKEN);
    await field("Remove the value of token").scrollIntoViewIfNeeded();
    await checkScreen(page, "plugins-secret");
    await expectInert();

    await page.goto("settings/mcp");
    await expect(page.getByRole("list", { name: "Team" })).toContainText("Ready · 3 toolsPlugin wiki");
    await expect(page.getByRole("switch")).toHaveCount(0);
    await page.getByRole("link", { name: "pages" }).click();
    await expect(page.getByText("This belongs to the plugin wiki")).toBeVisible();
    await expect(button("Manage pages").or(button("Edit filter"))).toHaveCount(0);
    await checkScreen(page, "plugins-server");

    await page.goto("settings/plugins");
    await choose("Manage wiki", "Update");
    await pick(page, zipWith(manifest("2.0.0", "hooks: {pre_llm_call: exit 3, dry_run_preview: exit 4}")));
    await expect(dialog).toContainText("The hook dry_run_preview of wiki exited with 4");
    await field("I have read the warnings").check();
    await checkScreen(page, "plugins-update");
    await answer("Update");
    await expect(row(page, "wiki")).toContainText("Version 2.0.0");
    await root.chat("Hello");
    await expect(row(page, "wiki")).toContainText(/Broken.*exited with 3/);
    await checkScreen(page, "plugins-broken");
    await button("Rescan").click();
    await expect(planned(page, "Warnings")).toContainText("wiki is broken");
    await answer("Apply");
    await expect(page.getByText("Rescanned the plugins")).toBeVisible();
  } finally {
    wiki.stop();
  }
});

test("the bundled plugins go away and come back", { tag: "@full" }, async ({ page, root, newPerson }) => {
  const { button, answer, choose, dialog } = controlsOf(page);
  await page.goto("settings/plugins");
  await button("Rescan").click();
  await expect(dialog).toContainText("There is nothing to change.");
  await checkScreen(page, "plan-nothing");
  await answer("Done");
  const catalogue = (await readFile(CATALOGUE, "utf8")).replace("id: let_him_cook", "id: let_her_cook");
  await choose("Manage achievements", "Update the catalogue");
  await pick(page, { name: "badges.yml", buffer: Buffer.from(catalogue) });
  await expect(planned(page, "Warnings").filter({ hasText: "let_her_cook" })).toBeVisible();
  await checkScreen(page, "plugins-catalogue");
  await answer("Update");
  await expect(row(page, "achievements")).toContainText("Version custom");
  await choose("Manage achievements", "Restore the catalogue");
  await answer("Restore");
  await expect(row(page, "achievements")).not.toContainText("Version custom");
  await choose("Manage northstar", "Remove");
  await answer("Remove plugin");
  await expect(row(page, "northstar")).toContainText("Not installed");

  await page.goto("audit");
  await expect(page.getByText("Audits are turned off")).toBeVisible();
  await checkScreen(page, "plugins-off");
  await page.getByRole("link", { name: "Open the plugin" }).click();
  await choose("Manage northstar", "Install");
  await answer("Install");
  await expect(page.getByText("Enabled", { exact: true })).toBeVisible();
  await page.goto("settings/activity");
  await expect(page.getByText("Install the plugin northstar").first()).toBeVisible();

  await (await newPerson("Ben")).signIn(page.context());
  await page.goto("achievements");
  await expect(button("Rescan")).toBeVisible();
  const at = { params: { path: { name: "achievements" } } };
  await root.api.POST("/api/v1/plugins/{name}/disable", at);
  await expect(page.getByText("An admin can bring it back.")).toBeVisible();
  await expect(page.getByRole("link", { name: "Open the plugin" })).toBeHidden();
  await root.api.POST("/api/v1/plugins/{name}/enable", at);
  await expect(button("Rescan")).toBeVisible();
});
