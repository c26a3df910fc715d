import { expect } from "@playwright/test";
import { projectOf } from "../support/lists";
import { checkScreen } from "../support/screen";
import { body, test } from "../support/stack";
import { button, conversation, expectIdle, field, openChatId, say } from "./support";

const SKILL = "---\nname: notes-2\ndescription: Write release notes.\n---\nList what changed.\n";
const PLOT = `import os
dot = "47494638396101000100800000336699ffffff2c00000000010001000002024401003b"
open(os.environ["PLOTS"] + "/sales.gif", "wb").write(bytes.fromhex(dot))
print(6 * 7)`;

test("the agent's tools read as words, plots stay in view, and code can be run", async ({
  page,
  me,
  model,
}) => {
  const { id: project_id } = await projectOf(me, "Sales");
  await me.chat("The heron stands still", { title: "Birds", project_id });
  model.on(
    "Chart",
    {
      calls: [
        ["memory", { target: "user", action: "add", content: "Ana likes bar charts" }],
        ["session_search", { query: "heron" }],
        ["skill_manage", { action: "create", name: "notes-2", content: SKILL }],
        ["execute_code", { code: PLOT }],
      ],
    },
    { text: "Try it:\n\n```python\nprint(111 * 3)\n```\n\n```json\n{}\n```" },
  );
  await page.goto(`t/${(await me.chat(undefined, { project_id })).id}`);
  await say(page, "Chart the sales");
  await expectIdle(page, 1);
  await expect(conversation(page).getByRole("img", { name: /sales/ })).toHaveJSProperty("naturalWidth", 1);
  await checkScreen(page, "plot");
  await conversation(page)
    .getByRole("button", { name: /^4 steps/ })
    .click();
  await expect(button(page, "Remembered Ana likes bar charts")).toBeVisible();
  await button(page, "Expand all").click();
  await expect(conversation(page).getByRole("link", { name: "Birds" })).toBeVisible();
  await expect(conversation(page)).toContainText("List what changed.");
  await expect(conversation(page)).not.toContainText(/session_id|file changed/);
  await conversation(page).evaluate((scroller) => scroller.scrollTo(0, 0));
  await checkScreen(page, "tool-steps");
  await button(page, "Collapse all").click();
  await button(page, "Run").click();
  await expect(conversation(page).getByText("333", { exact: true })).toBeVisible();
  await checkScreen(page, "code-run");
  await page.getByRole("link", { name: "1 memory saved" }).click();
  await expect(page.getByRole("combobox", { name: "Owner" })).toHaveValue(project_id);
  await expect(page.getByRole("main")).toContainText("Ana likes bar charts");
});

test("skills, tools and chains run as commands", { tag: "@full" }, async ({ page, me, model }) => {
  model.on("Learn", { calls: [["skill_manage", { action: "create", name: "notes-2", content: SKILL }]] });
  await me.chat("Learn this");
  await page.goto("");
  await field(page).fill("/notes-");
  await page.getByRole("option", { name: /notes-2/ }).click();
  await button(page, "Send").click();
  await expect(button(page, "Loaded the skill notes-2")).toBeVisible();
  await expectIdle(page, 1);
  await say(page, "/terminal echo $((40 + 2)) && /terminal exit 3 && /terminal echo never");
  await expect(conversation(page).getByText("42", { exact: true })).toBeVisible();
  await expect(conversation(page)).toContainText("Skipped, because");
  await expect(button(page, "Stop")).toBeHidden();
  for (const control of [
    page.getByRole("main").getByRole("alert"),
    button(page, "Retry"),
    button(page, "Edit message"),
  ])
    await expect(control).toHaveCount(0);
  await checkScreen(page, "command-chain");
  await field(page).fill("/title Gone && /clear");
  await button(page, "Send").click();
  await page.getByRole("alertdialog").getByRole("button", { name: "Run /clear" }).click();
  await expect(conversation(page)).toContainText("Cleared by Ana");
});

test(
  "a chat has a profile and toolsets of its own",
  { tag: "@full" },
  async ({ page, me, admin, model }, { project }) => {
    const provider_id = body(await admin.api.GET("/api/v1/models")).items[0]?.provider_id ?? "";
    const small = body(
      await admin.api.POST("/api/v1/models", {
        body: { name: "small", provider_id, context_window: 16_000 },
      }),
    );
    const shop = await projectOf(me, "Shop");
    await me.api.POST("/api/v1/profiles", { body: { name: "shopkeeper", scope_id: shop.id } });
    await me.api.POST("/api/v1/profiles", {
      body: { name: "reader", model_id: small.id, effort: "high", toolsets: ["file"] },
    });
    model.on("Hello", { text: "```bash\nls\n```" });
    await page.goto("");
    const isPhone = project.name === "phone";
    await button(page, isPhone ? "Chat options" : "Profile: stoa").click();
    await expect(page.getByRole("option", { name: /reader/ })).toBeAttached();
    await expect(page.getByRole("option", { name: /shopkeeper/ })).toHaveCount(0);
    if (isPhone) {
      await page.getByRole("combobox", { name: "Profile" }).selectOption("reader");
      await page.keyboard.press("Escape");
    } else await page.getByRole("option", { name: /reader/ }).click();
    await expect(button(page, "Model: small")).toBeVisible();
    await say(page, "Hello");
    await expectIdle(page, 1);
    expect(model.requests[0]).toMatchObject({ model: "small", reasoning_effort: "high" });
    await expect(button(page, "Model: small")).toBeVisible();
    await page.getByRole("button", { name: /^Usage/ }).click();
    await expect(page.getByRole("dialog")).toContainText("of 16,000");
    await page.keyboard.press("Escape");
    await expect(button(page, "Run")).toHaveCount(0);

    await button(page, isPhone ? "Chat options" : "Chat options: High").click();
    await page.getByRole("switch", { name: "Terminal" }).check();
    const stored = async () =>
      body(await me.api.GET("/api/v1/sessions/{id}", { params: { path: { id: openChatId(page) } } }))
        .toolsets;
    await expect.poll(stored).toEqual(["file", "terminal"]);
    await expect(conversation(page).getByText("Run", { exact: true })).toBeAttached();
    await checkScreen(page, "chat-options");
    await page.getByRole("button", { name: "Use the profile’s tools" }).click();
    await expect(page.getByRole("switch", { name: "Terminal" })).not.toBeChecked();
    await expect.poll(stored).toBeNull();
    await page.keyboard.press("Escape");
    await say(page, "/profile stoa");
    await expect(button(page, "Model: scripted")).toBeVisible();
    await say(page, "Hello again");
    await expectIdle(page, 2);
    expect(model.requests.at(-1)?.model).toBe("scripted");
    await admin.api.DELETE("/api/v1/models/{id}", { params: { path: small } });
  },
);
