import { expect, type Page } from "@playwright/test";
import { chatList, choose, chooseFor, openMenu, outline, projectOf, rowOf } from "./support/lists";
import { checkScreen } from "./support/screen";
import { body, test } from "./support/stack";

async function chooseForProject(page: Page, item: string) {
  await page.getByRole("button", { name: "Project actions" }).click();
  await choose(page, item);
}

test("a project is made, given members and chats, and deleted", async ({ page, me, newPerson }) => {
  test.slow();
  const ben = await newPerson("Ben Okafor");
  const profile = body(await me.api.POST("/api/v1/profiles", { body: { name: "accountant" } }));
  const chat = await me.chat(undefined, { title: "Tax rate", profile_id: profile.id });
  const seenByBen = async () => body(await ben.api.GET("/api/v1/sessions")).items.map(({ id }) => id);
  await page.goto("projects");
  await expect(page.getByText("No projects yet")).toBeVisible();
  await checkScreen(page, "projects-empty");
  await page.getByRole("main").getByRole("button", { name: "New project" }).click();
  await page.getByRole("textbox", { name: "Name" }).fill("Biling");
  await checkScreen(page, "project-new");
  await page.getByRole("button", { name: "Create project" }).click();
  await expect(page.getByText("No chats in this project yet")).toBeVisible();
  await checkScreen(page, "project-empty");
  const projectId = body(await me.api.GET("/api/v1/projects")).items[0]?.id;
  const { items: workspaces } = body(await me.api.GET("/api/v1/workspaces"));
  await page.getByRole("main").getByRole("link", { name: "Board" }).click();
  await expect(page).toHaveURL(`board?project=${projectId}`);
  await page.goBack();
  await page.getByRole("main").getByRole("link", { name: "Files" }).click();
  await expect(page).toHaveURL(`files?workspace=${workspaces.find((it) => it.project_id === projectId)?.id}`);
  await page.goBack();

  await chooseForProject(page, "Edit name and colour");
  await page.getByRole("textbox", { name: "Name" }).fill("Billing <b>");
  await page.getByRole("radio", { name: "orange" }).check();
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Billing <b>");

  await page.getByRole("tab", { name: "Members" }).click();
  await page.getByRole("button", { name: "Add member" }).click();
  await page.getByRole("option", { name: ben.email }).click();
  await page.getByLabel("Role of Ben Okafor").selectOption("Viewer");
  await expect.poll(async () => body(await ben.api.GET("/api/v1/projects")).items[0]?.role).toBe("viewer");
  await page.getByLabel("Role of Ana").selectOption("Editor");
  await page.getByRole("button", { name: "Change my role" }).click();
  await expect(page.getByRole("alert")).toContainText("owner");
  await expect(page.getByLabel("Role of Ana")).toHaveValue("owner");
  await checkScreen(page, "project-members");
  const membersUrl = page.url();

  await page.goto("chats");
  await chooseFor(page, "Tax rate", "Move to a project");
  await expect(page.getByRole("dialog")).toContainText("Everyone in Billing <b> will see this chat");
  await expect(page.getByRole("dialog")).toContainText("Ben Okafor");
  await expect(page.getByRole("dialog")).toContainText("Its profile, accountant, stays behind");
  await checkScreen(page, "project-move");
  expect(await seenByBen()).toEqual([]);
  await page.getByRole("button", { name: "Move and share" }).click();
  await expect(rowOf(page, "Tax rate")).toContainText("Billing <b>");
  await expect(rowOf(page, "Tax rate").locator('[style*="--project-orange"]')).toBeVisible();
  expect(await seenByBen()).toEqual([chat.id]);
  const moved = body(await me.api.GET("/api/v1/sessions/{id}", { params: { path: chat } }));
  expect(moved.profile_id).not.toBe(profile.id);
  await chooseFor(page, "Tax rate", "Move");
  await page.getByRole("button", { name: "Make private" }).click();
  await expect(rowOf(page, "Tax rate")).not.toContainText("Billing");
  expect(await seenByBen()).toEqual([]);

  await page.goto(membersUrl);
  await page.getByRole("button", { name: "Remove Ben Okafor" }).click();
  await page.getByRole("button", { name: "Remove", exact: true }).click();
  await expect(page.getByRole("list", { name: "Members" }).getByRole("listitem")).toHaveCount(1);

  await page.getByRole("main").getByRole("link", { name: "New chat" }).click();
  await page.getByRole("textbox", { name: "Message" }).fill("Made in the project");
  await page.getByRole("button", { name: "Send" }).click();
  await expect(page).toHaveURL(/\/t\//);
  await page.goto(membersUrl.replace("?tab=members", ""));
  await expect(outline(chatList(page))).toHaveText(["Today", "Made in the project"]);
  await expect(chatList(page).getByRole("img", { name: "Running" })).toBeHidden();
  await checkScreen(page, "project");

  await chooseForProject(page, "Delete project");
  await expect(page.getByRole("radio", { name: "Keep them as mine" })).toBeChecked();
  await checkScreen(page, "project-delete");
  await page.getByRole("button", { name: "Delete project" }).click();
  await expect(outline(chatList(page))).toHaveText(["Today", "Made in the project", "Tax rate"]);
  expect(body(await me.api.GET("/api/v1/projects")).items).toEqual([]);
});

test("a project takes an import after a warning, and can be deleted with its chats", {
  tag: "@full",
}, async ({ page, me }) => {
  const project = await projectOf(me, "Scratch");
  await page.goto(`projects/${project.id}`);
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    chooseForProject(page, "Import a chat"),
  ]);
  const buffer = Buffer.from(
    JSON.stringify({ title: "Doomed", messages: [{ role: "user", text: "Hello" }] }),
  );
  await chooser.setFiles({ name: "chat.json", mimeType: "application/json", buffer });
  await page.getByRole("button", { name: "Import and share" }).click();
  await expect(page).toHaveURL(/\/t\//);
  await page.goBack();
  await expect(rowOf(page, "Doomed")).toBeVisible();
  await chooseForProject(page, "Delete project");
  await page.getByRole("radio", { name: "Delete them too" }).check();
  await page.getByRole("button", { name: "Delete everything" }).click();
  await expect(page.getByText("No chats yet")).toBeVisible();
});

test("a viewer is offered only what they may do, and can leave", { tag: "@full" }, async ({
  page,
  me,
  newPerson,
  model,
}) => {
  const ben = await newPerson("Ben");
  await page.goto("projects");
  await expect(page.getByText("No projects yet")).toBeVisible();
  const project = await projectOf(ben, "Research", [me, "viewer"]);
  for (const name of ["Billing", "The move to the new office in the spring"]) await projectOf(me, name);
  model.on("Findings", { error: "Ben's own trouble." });
  await ben.chat("Findings", { project_id: project.id });
  const link = page.getByRole("main").getByRole("link", { name: "Research Viewer" });
  await expect(link).toBeVisible();
  await checkScreen(page, "projects");
  await link.click();

  await openMenu(page, "Findings Failed");
  await expect(page.getByRole("menuitem")).toHaveText([
    "Pin",
    "Mark as read",
    "Export as Markdown",
    "Export as JSON",
  ]);
  await page.keyboard.press("Escape");
  await page.getByRole("tab", { name: "Members" }).click();
  await expect(page.getByRole("list", { name: "Members" })).toContainText("Owner");
  await expect(page.getByRole("tabpanel").locator("button, select")).toHaveCount(0);
  await expect(page.getByRole("main").getByRole("link", { name: "New chat" })).toBeHidden();
  await expect(page.getByText("A run failed")).toBeHidden();

  await page.getByRole("button", { name: "Project actions" }).click();
  await expect(page.getByRole("menuitem")).toHaveText([
    "Network and secrets",
    "Archived chats",
    "Usage and budget",
    "Leave project",
  ]);
  await choose(page, "Leave project");
  await page.getByRole("button", { name: "Leave project" }).click();
  await expect(page.getByText("No chats yet")).toBeVisible();
  await page.goto(`projects/${project.id}`);
  await expect(page.getByText("There is nothing here")).toBeVisible();
});
