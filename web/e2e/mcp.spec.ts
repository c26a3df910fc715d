import { expect } from "@playwright/test";
import { projectOf } from "./support/lists";
import { GREETER, MCP_TOKEN, startWiki } from "./support/mcp";
import { checkScreen, controlsOf } from "./support/screen";
import { test as base, body } from "./support/stack";

const test = base.extend<{ wiki: Awaited<ReturnType<typeof startWiki>> }>({
  async wiki({ browserName: _ }, use) {
    const wiki = await startWiki();
    await use(wiki);
    wiki.stop();
  },
});

test("a server is added, filtered, used by the agent, and found dead", async ({ page, me, model, wiki }) => {
  const { field, button, answer, choose, dialog } = controlsOf(page);
  await page.goto("settings/mcp");
  await expect(page.getByText("No MCP servers yet")).toBeVisible();
  await checkScreen(page, "mcp-empty");
  await button("Add server").click();
  await field("Name").fill("wiki");
  const address = dialog.getByRole("textbox", { name: "Address" });
  await address.fill("not an address");
  await button("Add header").click();
  await field("Header 1 name").fill("Authorization");
  await field("Header 1 value").fill(MCP_TOKEN);
  await answer("Add server");
  await expect(address).toHaveAttribute("aria-invalid", "true");
  await checkScreen(page, "mcp-add");
  await address.fill(wiki.url);
  await answer("Add server");
  await expect(page.getByText("Ready · 3 tools")).toBeVisible();
  const tools = page.getByRole("list", { name: "Tools" }).getByRole("listitem");
  await expect(tools.filter({ hasText: "Asks for approval" })).toHaveText([/delete_page/]);
  await expect(tools.filter({ hasText: "read_page" })).toContainText("<b>Markdown</b>");

  await button("Edit filter").click();
  await field("Never these").fill("delete_*");
  await checkScreen(page, "mcp-filter");
  await answer("Save");
  await expect(field("delete_page")).toBeDisabled();
  await field("list_pages").uncheck();
  await expect(page.getByText("Ready · 1 of 3 tools")).toBeVisible();
  await checkScreen(page, "mcp-server");
  model.on("holidays", { calls: [["mcp_wiki_read_page", { title: "holidays" }]] });
  await me.chat("Look up holidays");
  const last = model.requests.at(-1);
  expect(JSON.stringify(last?.tools).match(/mcp_wiki_\w+/g)).toEqual(["mcp_wiki_read_page"]);
  expect(last?.messages.at(-1)?.content).toContain("The page about holidays.");

  await choose("Manage wiki", "Edit");
  await address.fill(wiki.url.replace("127.0.0.1", "localhost"));
  await expect(field("Header 1 value")).toHaveAttribute("required");
  await checkScreen(page, "mcp-edit");
  await address.fill(`${wiki.url}/2`);
  await answer("Save");
  await button("Test").click();
  await expect(page.getByText("It answered with 3 tools")).toBeVisible();

  wiki.stop();
  await button("Test").click();
  await expect(page.getByRole("alert")).toContainText("It could not be used");
  await checkScreen(page, "mcp-failed");
  const [stored] = body(await me.api.GET("/api/v1/mcp-servers")).items;
  expect(stored?.filter.exclude).toEqual(["delete_*", "list_pages"]);
  await page.getByRole("link", { name: /^(All MCP servers|Back)$/ }).click();
  const row = page.getByRole("listitem").filter({ has: field("Enable wiki") });
  await expect(row).toContainText(stored?.error ?? "a reason");
  await checkScreen(page, "mcp-list");
  await field("Enable wiki").uncheck();
  await expect(row).toContainText("Off");
  await row.getByRole("link").click();
  await choose("Manage wiki", "Delete");
  await answer("Delete server");
  await expect(page.getByText("No MCP servers yet")).toBeVisible();
});

test("a pasted snippet makes a project's server, which a viewer only reads", { tag: "@full" }, async ({
  page,
  context,
  me,
  newPerson,
}) => {
  const { field, button, answer, dialog } = controlsOf(page);
  const ben = await newPerson("Ben");
  const project = await projectOf(me, "Billing", [ben, "viewer"]);
  await page.goto("settings/mcp");
  await button("Add server").click();
  const greeter = { command: "python3", args: ["-c", GREETER], env: { GREETING: "gninrom dooG" } };
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate(
    (text) => navigator.clipboard.writeText(text),
    JSON.stringify({ mcpServers: { greeter } }),
  );
  await field("Name").press("ControlOrMeta+v");
  await expect(field("Name")).toHaveValue("greeter");
  await dialog.getByRole("combobox").selectOption(project.id);
  await checkScreen(page, "mcp-pasted");
  await answer("Add server");
  await expect(page.getByRole("list", { name: "Tools" })).toContainText("Good morning");

  await ben.signIn(context);
  await page.reload();
  await expect(page.getByRole("list", { name: "Tools" })).toContainText("greet");
  await expect(page.getByRole("main").locator("button, input")).toHaveCount(0);
  await checkScreen(page, "mcp-viewer");
});
