import { readFile } from "node:fs/promises";
import { expect } from "@playwright/test";
import { rewrite } from "./support/editor";
import { workspaceOf } from "./support/files";
import { projectOf } from "./support/lists";
import { checkScreen, controlsOf } from "./support/screen";
import { test } from "./support/stack";

const DEMO = new URL("../../fixtures/conflicting-demo/", import.meta.url);

test("an audit is run, a finding dismissed and a passage edited", async ({ page, me }) => {
  const { button } = controlsOf(page);
  const workspace = await workspaceOf(me);
  for (const name of ["AGENTS.md", "CLAUDE.md"])
    await workspace.write(name, await readFile(new URL(name, DEMO)));
  await page.goto("audit");
  await expect(page.getByText("Not audited yet")).toBeVisible();
  await checkScreen(page, "audit-never");

  await button("Run audit").click();
  const finding = page.getByRole("article").filter({ hasText: "Ask before deleting files." });
  await expect(finding.getByRole("blockquote")).toHaveText([/Ask before deleting/, /without asking/]);
  await checkScreen(page, "audit-findings");

  await button("Contradiction 2").click();
  await expect(page.getByRole("article")).toHaveCount(2);
  await finding.getByRole("button", { name: "Dismiss" }).click();
  await expect(finding).toBeHidden();
  await expect(page.getByRole("article")).toBeFocused();
  await page.getByRole("switch", { name: "Show 1 dismissed" }).click();
  await expect(finding).toContainText("It returns when its text changes.");
  await checkScreen(page, "audit-dismissed");
  await button("Bring back").click();
  await expect(finding.getByRole("button", { name: "Dismiss" })).toBeVisible();

  await finding.getByRole("button", { name: "Dismiss" }).click();
  await expect(button("Bring back")).toBeVisible();
  await workspace.write("CLAUDE.md", "# Habits\n\nAlways delete files without asking.\n");
  await button("Run audit").click();
  await expect(finding).toContainText("Always delete files");
  await expect(finding.getByRole("button", { name: "Dismiss" })).toBeVisible();

  await finding.getByRole("link", { name: "Edit CLAUDE.md line 3" }).click();
  await expect(page.locator(".cm-lineNumbers .cm-activeLineGutter")).toHaveText("3");
  await rewrite(page.getByRole("textbox", { name: "Contents of CLAUDE.md" }), "# Habits");
  await button("Save").click();
  await expect.poll(() => workspace.read("CLAUDE.md")).toBe("# Habits");
  await workspace.write("AGENTS.md", "Ask before deleting files.");
  await page.goBack();
  await button("Run audit").click();
  await expect(page.getByText("No problems found")).toBeVisible();
  await page.getByText("Sources read (2)").click();
  await checkScreen(page, "audit-clean");
});

test("a viewer pages through a long report, and cannot change it", { tag: "@full" }, async ({
  page,
  me,
  newPerson,
}) => {
  const { button } = controlsOf(page);
  const ben = await newPerson("Ben");
  const { id, write } = await workspaceOf(ben, (await projectOf(ben, "Shop", [me, "viewer"])).id);
  await write("AGENTS.md", Array.from({ length: 60 }, (_, n) => `- Read docs/part${n}.md first.`).join("\n"));
  await ben.api.POST("/api/v1/workspaces/{id}/audit", { params: { path: { id } }, body: {} });
  await page.goto(`audit?workspace=${id}`);
  await expect(page.getByRole("article")).toHaveCount(50);
  await button("Next").click();
  await expect(page.getByRole("article")).toHaveCount(10);
  await expect(button("Run audit").or(button("Dismiss"))).toHaveCount(0);
  await checkScreen(page, "audit-viewer");
});

test("a memory and a skill open for editing", { tag: "@full" }, async ({ page, me }) => {
  const { button, field } = controlsOf(page);
  const content = "---\nname: tidy\ndescription: Tidies up.\n---\nDelete files without asking.";
  await me.api.POST("/api/v1/skills", { body: { content } });
  await me.api.POST("/api/v1/memories", { body: { target: "memory", text: "Ask before deleting files." } });
  await page.goto("audit");
  await button("Run audit").click();
  await page.getByRole("link", { name: "Edit skills/tidy/SKILL.md" }).click();
  await expect(page.locator(".cm-lineNumbers .cm-activeLineGutter")).toHaveText("5");
  await page.goBack();
  await page.getByRole("link", { name: "Edit Memory" }).click();
  await expect(field("Memory")).toHaveValue("Ask before deleting files.");
});
