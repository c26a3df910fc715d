import { expect, type Page } from "@playwright/test";
import { rewrite } from "./support/editor";
import { projectOf } from "./support/lists";
import { checkScreen, controlsOf } from "./support/screen";
import { test as base, body, type Person } from "./support/stack";
import { MARKUP, watchMarkup } from "./support/untrusted";

/** The ids of two more models, for as long as the test lasts. */
const test = base.extend<{ spares: string[] }>({
  async spares({ admin }, use) {
    const provider_id = body(await admin.api.GET("/api/v1/models")).items[0]?.provider_id ?? "";
    const ids: string[] = [];
    for (const name of ["spare-one", "spare-two"])
      ids.push(body(await admin.api.POST("/api/v1/models", { body: { name, provider_id } })).id);
    await use(ids);
    for (const id of ids) await admin.api.DELETE("/api/v1/models/{id}", { params: { path: { id } } });
  },
});

const persona = (page: Page) => page.getByRole("textbox", { name: "Persona" });
const rows = (page: Page, owner: string) => page.getByRole("list", { name: owner }).getByRole("listitem");
const stored = async (person: Person, name: string) =>
  body(await person.api.GET("/api/v1/profiles")).items.find((profile) => profile.name === name);

test("a profile is made, becomes the default, shapes a chat and is deleted", async ({
  page,
  me,
  model,
  spares,
}) => {
  const { field, button, choose, answer, dialog } = controlsOf(page);
  for (const name of ["review", "deploy"]) {
    const content = `---\nname: ${name}\ndescription: How we ${name} here\n---\n`;
    await me.api.POST("/api/v1/skills", { body: { content } });
  }
  await page.goto("settings/profiles");
  await expect(rows(page, "Team")).toHaveText([/stoa.*Your default/]);
  await page.getByRole("link", { name: "New profile" }).click();
  await field("Name").fill("Stoa");
  await field("Description").fill("Reads changes, and edits nothing");
  await rewrite(persona(page), "You are a **strict** reviewer.");
  await checkScreen(page, "profiles-new");
  await field("Reasoning effort").selectOption("High");
  for (const name of ["spare-one", "spare-two"]) {
    await button("Add a fallback").click();
    await page.getByRole("option", { name }).click();
  }
  await button("Try spare-one later").press("Enter");
  await expect(rows(page, "Fallback models")).toHaveText([/spare-two/, /spare-one/]);
  await expect(button("Try spare-one later")).toBeFocused();
  await page.getByRole("checkbox", { name: "Terminal" }).uncheck();
  await checkScreen(page, "profiles-tools");
  await page.getByRole("radio", { name: "Only the chosen ones" }).check();
  await page.getByRole("checkbox", { name: "review" }).check();
  await page.getByRole("radio", { name: "Always ask" }).check();
  await checkScreen(page, "profiles-approvals");
  await button("Create profile").click();
  await expect(field("Name")).toHaveAccessibleDescription("This name is already taken.");
  await expect(field("Name")).toBeInViewport();
  await field("Name").fill("Code Review");
  await button("Create profile").click();
  await expect(rows(page, "Mine")).toHaveText([/code-review.*11 toolsets · Always ask/]);
  await checkScreen(page, "profiles-list");
  const made = await stored(me, "code-review");
  expect(made).toMatchObject({ fallback_model_ids: spares.toReversed(), approval_policy: "always" });

  await page.goto("settings/preferences");
  await field("Profile").selectOption("code-review");
  await expect.poll(async () => body(await me.api.GET("/api/v1/me/settings")).profile_id).toBe(made?.id);
  await me.chat("Look at this");
  const request = model.requests.at(-1);
  expect(request?.reasoning_effort).toBe("high");
  expect(request?.messages[0]?.content).toMatch(/You are a \*\*strict\*\* reviewer.*How we review/s);
  expect(request?.messages[0]?.content).not.toContain("How we deploy");
  expect(JSON.stringify(request?.tools)).not.toContain('"name":"terminal"');

  await page.goto("settings/profiles");
  await expect(rows(page, "Mine")).toContainText("Your default");
  await choose("Manage code-review", "Delete");
  await expect(dialog).toContainText("All that it remembers is deleted");
  await answer("Delete profile");
  await expect(rows(page, "Mine")).toHaveCount(0);
  await expect(rows(page, "Team")).toContainText("Your default");
});

test("edits outlast a reload, take in a teammate's, and ask where they clash", { tag: "@full" }, async ({
  page,
  me,
}) => {
  const { field, button, answer, dialog } = controlsOf(page);
  const { id } = body(
    await me.api.POST("/api/v1/profiles", { body: { name: "writer", persona: "Be brief." } }),
  );
  const patch = (change: object) =>
    me.api.PATCH("/api/v1/profiles/{id}", { params: { path: { id } }, body: change });
  await page.goto(`settings/profiles?profile=${id}`);
  // On Android the editor takes no notice of a selection that a script has made.
  await persona(page).press("ControlOrMeta+a");
  await page.keyboard.type("Be kind.");
  await page.getByRole("link", { name: /^(All profiles|Back)$/ }).click();
  await expect(rows(page, "Mine")).toContainText("Unsaved");
  await page.reload();
  await page.getByRole("link", { name: "writer" }).click();
  await expect(persona(page)).toHaveText("Be kind.");

  await patch({ description: "From elsewhere" });
  await expect(field("Description")).toHaveValue("From elsewhere");
  await expect(button("Review")).toBeHidden();
  await patch({ persona: "Be loud." });
  await expect(button("Review")).toBeVisible();
  await button("Save").click();
  await expect(dialog).toContainText(/Be loud.*Be kind/);
  await checkScreen(page, "profiles-clash");
  await answer("Keep mine");
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  expect(await stored(me, "writer")).toMatchObject({ persona: "Be kind.", description: "From elsewhere" });
});

test("a viewer reads a project's profile as text, and duplicates it", { tag: "@full" }, async ({
  page,
  me,
  newPerson,
}) => {
  const { field, button, choose } = controlsOf(page);
  const expectInert = watchMarkup(page);
  const ben = await newPerson("Ben");
  const project = await projectOf(ben, "Billing", [me, "viewer"]);
  await page.goto("settings/profiles");
  await expect(rows(page, "Team")).toHaveCount(1);
  const shared = { description: MARKUP, persona: `# Clerk\n\n${MARKUP} [run](javascript:void(0))` };
  await ben.api.POST("/api/v1/profiles", {
    body: { ...shared, name: "clerk", scope_id: project.id, toolsets: ["file", "web"] },
  });
  await expect(rows(page, "Billing")).toContainText(MARKUP);
  await page.getByRole("link", { name: "clerk" }).click();
  await expect(page.getByRole("region", { name: "Persona" })).toContainText(MARKUP);
  await expect(page.getByRole("definition").nth(3)).toHaveText("Files, Web");
  await expect(page.getByRole("main").locator("input, select, [contenteditable]")).toHaveCount(0);
  await checkScreen(page, "profiles-viewer");
  await expectInert();

  await button("Manage clerk").click();
  await expect(page.getByRole("menuitem")).toHaveText(["Make my default", "Duplicate", "Show its memory"]);
  await page.keyboard.press("Escape");
  await choose("Manage clerk", "Duplicate");
  await expect(field("Name")).toHaveValue("clerk-copy");
  await button("Create profile").click();
  await expect(rows(page, "Mine")).toHaveText([/clerk-copy/]);
  expect(await stored(me, "clerk-copy")).toMatchObject({
    ...shared,
    scope: { id: me.id },
    toolsets: ["file", "web"],
  });
});

test("an admin reaches the team's default from Preferences", { tag: "@full" }, async ({
  page,
  context,
  admin,
}) => {
  const { field, button } = controlsOf(page);
  await admin.signIn(context);
  await page.goto("settings/preferences");
  await page.getByRole("link", { name: "stoa", exact: true }).click();
  await expect(persona(page)).toBeEditable();
  await expect(field("Name")).toHaveCount(0);
  await button("Manage stoa").click();
  await expect(page.getByRole("menuitem")).toHaveText(["Duplicate", "Show its memory"]);
});

test("a project's profiles appear on joining it", { tag: "@full" }, async ({ page, me, newPerson }) => {
  const ben = await newPerson("Ben");
  const { id } = await projectOf(ben, "Billing");
  await ben.api.POST("/api/v1/profiles", { body: { name: "clerk", scope_id: id } });
  await page.goto("settings/profiles");
  await expect(rows(page, "Team")).toHaveCount(1);
  // Once this has come through the event stream, the fetches that follow its opening are over.
  await me.api.POST("/api/v1/profiles", { body: { name: "own" } });
  await expect(rows(page, "Mine")).toHaveCount(1);
  await ben.api.PUT("/api/v1/projects/{id}/members/{user_id}", {
    params: { path: { id, user_id: me.id } },
    body: { role: "editor" },
  });
  await expect(rows(page, "Billing")).toHaveText([/clerk/]);
});
