import { expect, type Page } from "@playwright/test";
import { rewrite } from "./support/editor";
import { projectOf } from "./support/lists";
import { checkScreen, controlsOf } from "./support/screen";
import { body, type Person, test } from "./support/stack";
import { MARKUP, watchMarkup } from "./support/untrusted";

const DOT = Buffer.from("R0lGODlhAQABAIAAADNmmf///ywAAAAAAQABAAACAkQBADs=", "base64");
const documentOf = (name: string, text: string, description = `How to ${name}`) =>
  `---\nname: ${name}\ndescription: ${description}\n---\n\n${text}\n`;
const editor = (page: Page) => page.getByRole("textbox", { name: /^Contents of/ });
const rows = (page: Page, owner: string) => page.getByRole("list", { name: owner }).getByRole("listitem");
const saved = (page: Page) => expect(page.getByText("Saved", { exact: true })).toBeVisible();

async function openFile(page: Page, path: string) {
  const files = page.getByRole("navigation", { name: "Files" });
  if (test.info().project.use.isMobile) await files.getByRole("combobox").selectOption(path);
  else await files.getByRole("link", { name: path }).click();
  await expect(page.getByRole("heading", { name: path })).toBeVisible();
}

const write = (person: Person, id: string, path: string, content: string | Buffer) =>
  person.api.PUT("/api/v1/skills/{id}/content", {
    params: { path: { id }, query: { path } },
    body: "",
    bodySerializer: () => content,
  });

test("a skill is written with a script, used in a chat and deleted", async ({
  page,
  me,
  model,
  isMobile,
}) => {
  const { field, button, choose, answer, dialog } = controlsOf(page);
  await page.goto(isMobile ? "more" : "");
  await page.getByRole("link", { name: "Skills" }).click();
  await expect(page.getByText("No skills yet")).toBeVisible();
  await checkScreen(page, "skills-empty");
  await page.getByRole("link", { name: "New skill" }).click();
  await field("Name").fill("リリース");
  await field("When to use it").fill("Use when: a release needs notes");
  await field("Category").fill("Writing");
  const instructions =
    "# Release notes\n\n1. Run [the script](scripts/list.sh).\n2. Write **one line** a change.";
  await rewrite(page.getByRole("textbox", { name: "Instructions" }), instructions);
  await button("Create skill").click();
  await expect(field("Name")).toHaveAccessibleDescription(/^This may have only the letters a to z/);
  await checkScreen(page, "skills-new");
  await field("Name").fill("Release notes");
  await button("Create skill").click();
  await expect(page.getByRole("heading", { name: "Release notes" })).toBeVisible();
  await expect(page.getByText("Use when: a release needs notes")).toBeVisible();

  await button("Add a file").click();
  for (const [path, complaint] of [
    ["skill.md", /has this file already/],
    ["../list.sh", /must lie inside/],
  ] as const) {
    await field("Path").fill(path);
    await answer("Add file");
    await expect(field("Path")).toHaveAccessibleDescription(complaint);
  }
  await checkScreen(page, "skills-add-file");
  await field("Path").fill("scripts/list.sh");
  await answer("Add file");
  await rewrite(editor(page), "echo $((6 * 7)) changes");
  await editor(page).press("ControlOrMeta+s");
  await saved(page);
  await checkScreen(page, "skills-script");
  await button("Add a file").click();
  await field("Path").fill("assets/");
  await field("Upload").setInputFiles({ name: "dot.gif", mimeType: "image/gif", buffer: DOT });
  await answer("Add file");
  await expect(page.getByRole("img", { name: "assets/dot.gif" })).toHaveJSProperty("naturalWidth", 1);
  await button("Delete file").click();
  await answer("Delete file");
  await expect(page.getByRole("heading", { name: "Release notes" })).toBeVisible();
  await checkScreen(page, "skills-page");
  await page.getByRole("link", { name: "the script" }).click();
  await expect(editor(page)).toHaveText("echo $((6 * 7)) changes");

  const address = page.url();
  model.on("Release notes", {
    calls: [["terminal", { command: "bash $SKILLS/release-notes/scripts/list.sh" }]],
  });
  await button("Use in a chat").click();
  await expect(page.getByRole("textbox", { name: "Message" })).toHaveValue("/release-notes ");
  await me.chat("Release notes, please");
  expect(model.requests.at(-1)?.messages.at(-1)?.content).toContain("42 changes");

  await page.goto(address);
  await choose("Manage release-notes", "Delete skill");
  await expect(dialog).toContainText("2 deleted");
  await answer("Delete skill");
  await expect(page.getByText("No skills yet")).toBeVisible();
});

test("unsaved edits outlast refusals, a reload, the agent's changes and deletion", { tag: "@full" }, async ({
  page,
  me,
  model,
}) => {
  const { button, answer, dialog } = controlsOf(page);
  const create = async (name: string) =>
    body(await me.api.POST("/api/v1/skills", { body: { content: documentOf(name, "Push it.") } }));
  const [{ id }] = [await create("deploy"), await create("taken")];
  const at = { params: { path: { id } } };
  await write(me, id, "notes.txt", "one\r\n");
  await page.goto(`skills/${id}`);
  await page.getByRole("radio", { name: "Edit" }).check();
  for (const [text, complaint] of [
    ["No head", "front matter"],
    [documentOf("taken", ""), "already taken"],
  ] as const) {
    await rewrite(editor(page), text);
    await button("Save").click();
    await expect(page.getByRole("alert")).toContainText(complaint);
  }
  await checkScreen(page, "skills-refused");
  await rewrite(editor(page), documentOf("deploy", "Test it first."));

  // Saving another file raises the version, and must not get in the way.
  await openFile(page, "notes.txt");
  await editor(page).press("ControlOrMeta+End");
  await page.keyboard.type("two");
  await button("Save").click();
  await saved(page);
  const params = { path: { id }, query: { path: "notes.txt" } };
  expect(body(await me.api.GET("/api/v1/skills/{id}/content", { params, parseAs: "text" }))).toBe(
    "one\r\ntwo",
  );
  await page.goto("skills");
  await expect(rows(page, "Mine")).toHaveText([/deployUnsaved/, /takenHow/]);
  await page.getByRole("link", { name: "deploy" }).click();
  await expect(editor(page)).toContainText("Test it first.");
  await expect(button("Review")).toBeHidden();

  const patch = { action: "patch", name: "deploy", old_string: "Push it.", new_string: "Tag it." };
  model.on("Mend", { calls: [["skill_manage", patch]] });
  await me.chat("Mend it");
  await expect(page.getByText("Changed by the agent")).toBeVisible();
  await button("Review").click();
  await expect(dialog).toContainText(/Tag it.*Test it first/);
  await answer("Keep mine");
  await saved(page);
  expect(body(await me.api.GET("/api/v1/skills/{id}", at)).content).toContain("Test it first.");

  await rewrite(editor(page), "Worth keeping");
  await me.api.DELETE("/api/v1/skills/{id}", at);
  await expect(page.getByText("can no longer be saved here")).toBeVisible();
  await expect(page.getByRole("main")).toContainText("Worth keeping");
  await checkScreen(page, "skills-deleted");
});

test("a save that the page had no warning of is refused, and compared", { tag: "@full" }, async ({
  page,
  me,
}) => {
  const { button, answer, dialog } = controlsOf(page);
  const { id } = body(await me.api.POST("/api/v1/skills", { body: { content: documentOf("deploy", "") } }));
  await write(me, id, "run.sh", "first");
  await page.route(/\/v1\/events/, (route) => route.abort());
  await page.goto(`skills/${id}?file=run.sh`);
  await rewrite(editor(page), "mine");
  await write(me, id, "run.sh", "theirs");
  await button("Save").click();
  await expect(dialog).toContainText(/theirs.*mine/s);
  await answer("Take theirs");
  await expect(editor(page)).toHaveText("theirs");
  await button("Undo").click();
  await expect(editor(page)).toHaveText("mine");
});

test("the agent's skill appears in the list, and a viewer reads it as text", { tag: "@full" }, async ({
  page,
  me,
  newPerson,
  model,
}) => {
  const { field, button } = controlsOf(page);
  const expectInert = watchMarkup(page);
  const ben = await newPerson("Ben");
  const project = await projectOf(ben, "Billing", [me, "viewer"]);
  const content = documentOf(
    "summarise",
    "Be brief.",
    "Turn a long thread into five lines, with the decisions first",
  );
  await me.api.POST("/api/v1/skills", { body: { content, category: "Writing" } });
  await page.goto("skills");
  await expect(rows(page, "Mine")).toHaveCount(1);
  const hostile = documentOf("invoice", `${MARKUP}\n\n[run](javascript:void(0)) ![up](../../me)`, MARKUP);
  const file_path = `${"long".repeat(30)}/<b>page.html`;
  model.on(
    "Save",
    { calls: [["skill_manage", { action: "create", name: "invoice", content: hostile }]] },
    { calls: [["skill_manage", { action: "write_file", name: "invoice", file_path, file_content: MARKUP }]] },
  );
  await ben.chat("Save it", { project_id: project.id });
  await expect(rows(page, "Billing")).toContainText(`${MARKUP}Changed by the agent for Ben`);
  await checkScreen(page, "skills-list");

  await field("Search skills").fill("writing");
  await expect(rows(page, "Billing")).toHaveCount(0);
  await field("Owner").selectOption("Billing");
  await expect(page).toHaveURL(`skills?q=writing&owner=${project.id}`);
  await button("Clear filters").click();
  await expect(rows(page, "Mine")).toHaveCount(1);
  await page.keyboard.type("jj");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { name: "invoice" })).toBeVisible();
  await expect(page.getByRole("main").getByText(MARKUP)).toHaveCount(2);
  await expect(page.getByRole("main").locator("button, img")).toHaveCount(0);
  await expectInert();
  await openFile(page, file_path);
  await expect(editor(page)).toHaveText(MARKUP);
  await expect(editor(page)).toHaveAttribute("aria-readonly", "true");
  await checkScreen(page, "skills-viewer");
  await expectInert();
});
