import { expect, type Page } from "@playwright/test";
import { button, conversation, field, said } from "./chat/support";
import { projectOf } from "./support/lists";
import { checkScreen, controlsOf } from "./support/screen";
import { body, test } from "./support/stack";

const commentField = (page: Page) => page.getByRole("textbox", { name: "Comment", exact: true });

test("a comment names a teammate, wakes no agent, and can be deleted", async ({
  page,
  me,
  newPerson,
  model,
}) => {
  const [ben, bea] = [await newPerson("Ben Okafor"), await newPerson("Béa Roy")];
  await newPerson("Bert Outsider");
  const project = await projectOf(ben, "Shop", [me, "editor"], [bea, "viewer"]);
  const chat = await ben.chat("Fix the tax bug", { project_id: project.id });
  await page.goto(`t/${chat.id}`);
  await field(page).fill("Is this right, ");
  await checkScreen(page, "chat-in-project");
  await button(page, "Write a comment").click();
  await expect(commentField(page)).toBeFocused();
  await page.keyboard.type("@be");
  const people = page.getByRole("listbox", { name: "People" }).getByRole("option");
  await expect(people).toHaveText([/Ben Okafor/, /Béa Roy/]);
  await checkScreen(page, "comment-mention");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.keyboard.type("<i>?");
  await expect(commentField(page)).toHaveValue("Is this right, @Béa Roy <i>?");

  await page.reload();
  await button(page, "Comment").click();
  await expect(commentField(page)).toHaveValue("");
  expect(body(await bea.api.GET("/api/v1/inbox")).items).toMatchObject([
    { kind: "mention", author_id: me.id },
  ]);
  await ben.api.POST("/api/v1/sessions/{id}/comments", {
    params: { path: chat },
    body: { text: "It is, @Ana." },
  });
  expect(model.requests).toHaveLength(1);

  await button(page, "Back to the agent").click();
  await field(page).fill("Add a test");
  await button(page, "Send").click();
  await expect(said(page)).toHaveText([
    /Fix the tax bug/,
    /Ana.*@Béa Roy <i>\?/,
    /Ben Okafor.*It is/,
    /Add a test/,
  ]);
  await expect(button(page, "Copy reply")).toHaveCount(2);
  expect(JSON.stringify(model.requests)).not.toContain("Is this right");
  await checkScreen(page, "comments");

  await button(page, "Delete comment").click();
  await controlsOf(page).answer("Delete comment");
  await expect(said(page)).toHaveText([/Fix the tax bug/, /It is/, /Add a test/]);
});

test("a name that fits two people is refused, and the text stays", { tag: "@full" }, async ({
  page,
  me,
  newPerson,
}) => {
  const project = await projectOf(
    me,
    "Shop",
    [await newPerson("Sam Lee"), "editor"],
    [await newPerson("Sam Roy"), "editor"],
  );
  await page.goto(`t/${(await me.chat()).id}`);
  await expect(field(page)).toBeVisible();
  await expect(button(page, "Write a comment")).toBeHidden();

  await page.goto(`t/${(await me.chat(undefined, { project_id: project.id })).id}`);
  await button(page, "Write a comment").click();
  await commentField(page).fill("@Sam, look");
  await button(page, "Comment").click();
  await expect(page.getByRole("alert")).toContainText(/could be Sam Lee .* or Sam Roy/);
  // Completing works in the middle of a text too.
  await commentField(page).press("Home");
  for (let n = 0; n < "@Sam".length; n += 1) await page.keyboard.press("ArrowRight");
  await page.getByRole("option", { name: /Sam Roy/ }).click();
  await page.keyboard.press("Backspace");
  await page.keyboard.press("Escape");
  await button(page, "Comment").click();
  await expect(said(page)).toHaveText([/@Sam Roy, look/]);
});

test("moves and undoing show in their place, and a removed person keeps their name", {
  tag: "@full",
}, async ({ page, me, admin, newPerson, model }) => {
  const ben = await newPerson("Ben Okafor");
  const { id: project_id } = await projectOf(me, "Shop", [ben, "editor"]);
  model.on(
    "notes",
    { calls: [["write_file", { path: "notes.md", content: "Hello\n" }]] },
    { text: "Written." },
  );
  const task = body(await ben.api.POST("/api/v1/tasks", { body: { text: "Write the notes", project_id } }));
  const params = { path: task };
  await page.goto(`t/${task.id}`);
  await expect(conversation(page)).toContainText(/Written\..*Moved to Review/);
  await ben.api.POST("/api/v1/sessions/{id}/changes/undo", { params, body: { path: "notes.md" } });
  await expect(conversation(page)).toContainText("Ben Okafor undid the agent's changes to notes.md");
  await ben.api.POST("/api/v1/sessions/{id}/comments", { params, body: { text: "Not needed after all." } });
  await ben.api.PATCH("/api/v1/tasks/{id}", { params, body: { status: "done" } });
  const story =
    /Moved to Review.*Ben Okafor undid.*Ben Okafor commented.*Not needed.*Ben Okafor moved this to Done/;
  await expect(conversation(page)).toContainText(story);
  await checkScreen(page, "chat-moves");

  await admin.api.DELETE("/api/v1/users/{id}", { params: { path: ben } });
  await page.reload();
  await expect(conversation(page)).toContainText(story);
  // The project's owner may clear up after anyone.
  await expect(button(page, "Delete comment")).toHaveCount(1);
});
