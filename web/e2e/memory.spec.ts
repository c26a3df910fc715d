import { expect, type Page } from "@playwright/test";
import { projectOf } from "./support/lists";
import { checkScreen, controlsOf } from "./support/screen";
import { body, test } from "./support/stack";
import { MARKUP, watchMarkup } from "./support/untrusted";

const NOTES = "The agent's notes";
const rows = (page: Page, list: string) => page.getByRole("list", { name: list }).getByRole("listitem");
const tab = (page: Page, name: string) => page.getByRole("tab", { name });

test("what the agent remembers appears with its source, and can be corrected", async ({
  page,
  me,
  model,
  isMobile,
}) => {
  const { field, button, choose, answer } = controlsOf(page);
  await page.goto("");
  if (isMobile) {
    await page.getByRole("link", { name: "More" }).click();
    await expect(page.getByRole("heading", { name: "More" })).toBeVisible();
    await checkScreen(page, "more");
  }
  await page.getByRole("link", { name: "Memory" }).click();
  await expect(rows(page, "About you")).toHaveText([/Nothing yet/]);
  await checkScreen(page, "memory-empty");

  model.on("Remember", {
    calls: [
      ["memory", { target: "user", content: "Drinks tea" }],
      ["memory", { target: "memory", content: "Tests run with npm test" }],
    ],
  });
  const chat = await me.chat("Remember this", { title: "First day" });
  await expect(rows(page, "About you")).toHaveText([/Drinks tea.*Added by the agent in First day/]);
  await expect(rows(page, NOTES).getByRole("link")).toHaveAttribute("href", new RegExp(`/t/${chat.id}$`));
  await expect(page.getByText("10 of 2,000 characters")).toBeVisible();
  await checkScreen(page, "memory-full");

  await choose("Manage Drinks tea", "Edit");
  await expect(field("Memory")).toBeFocused();
  await field("Memory").fill("Drinks coffee");
  await checkScreen(page, "memory-edit");
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(button("Manage Drinks coffee")).toBeFocused();
  await button("Add a fact").click();
  await field("New fact").fill("Lives in Porto");
  await button("Add").click();
  await expect(field("New fact")).toBeHidden();
  await expect(rows(page, "About you")).toHaveText([/coffee.*Changed by you/, /Porto.*Added by you/]);
  await me.chat("Hello");
  expect(model.requests.at(-1)?.messages[0]?.content).toContain("- Drinks coffee\n- Lives in Porto");

  await choose("Manage Drinks coffee", "Undo last change");
  await choose("Manage Drinks tea", "History");
  await expect(rows(page, "Versions")).toHaveText([/tea/, /coffee/, /tea.*the agent in First day/]);
  await checkScreen(page, "memory-history");
  await answer("Restore");
  await choose("Manage Drinks coffee", "Remove");
  await expect(rows(page, "About you")).toHaveText([/Porto/]);
  await button("Undo").click();
  await expect(rows(page, "About you")).toHaveText([/coffee/, /Porto/]);

  await choose("Manage Lives in Porto", "Remove");
  await choose("Manage Drinks coffee", "Remove");
  await tab(page, "Removed").click();
  await expect(rows(page, "Removed")).toHaveText([/coffee.*Removed by you/, /Porto/]);
  await checkScreen(page, "memory-removed");
  await choose("Manage Lives in Porto", "Bring back");
  await choose("Manage Drinks coffee", "Delete for good");
  await answer("Delete for good");
  await expect(page.getByText("Nothing has been removed")).toBeVisible();
  await page.goBack();
  await expect(rows(page, "About you")).toHaveText([/Porto/]);
});

test("the limits shown are the server's, and an edit is never lost", { tag: "@full" }, async ({
  page,
  me,
  model,
}) => {
  const { field, button, choose, answer, dialog } = controlsOf(page);
  const add = async (target: "user" | "memory", text: string) =>
    body(await me.api.POST("/api/v1/memories", { body: { target, text } }));
  const { id } = await add("user", "Tall");
  await add("memory", "𝒳".repeat(4000));
  model.on("more", {
    calls: [
      ["memory", { target: "memory", content: "x" }],
      ["memory", { target: "user", content: "x".repeat(1997) }],
    ],
  });
  await me.chat("Note more");
  expect(JSON.stringify(model.requests.at(-1)?.messages)).toMatch(
    /4001 characters, and 4000 fit.*and 2000 fit/,
  );
  await page.goto("memory");
  await expect(page.getByText(/^4,000 of 4,000 characters. The agent must.* 20,000/)).toBeVisible();
  await expect(page.getByText("4 of 2,000 characters", { exact: true })).toBeVisible();
  await button("Add a note").click();
  await field("New note").fill("y".repeat(16_001));
  await button("Add").click();
  await expect(field("New note")).toHaveAccessibleDescription(/does not fit: 16000 of this list's 20000/);
  await field("New note").press("Escape");
  await expect(button("Add a note")).toBeFocused();

  const at = { params: { path: { id } } };
  await choose("Manage Tall", "Edit");
  await field("Memory").fill("Very tall");
  await page.reload();
  await expect(field("Memory")).toHaveValue("Very tall");
  await me.api.PATCH("/api/v1/memories/{id}", { ...at, body: { text: "Short" } });
  await button("Review").click();
  await expect(dialog).toContainText(/Short.*Very tall/);
  await answer("Take theirs");
  await choose("Manage Short", "Edit");
  await field("Memory").fill("Quite short");
  await me.api.DELETE("/api/v1/memories/{id}", at);
  await button("Save and bring back").click();
  await expect(rows(page, "About you")).toHaveText([/Quite short.*Changed by you/]);
});

test("each owner and profile has its own memory, which a viewer only reads", { tag: "@full" }, async ({
  page,
  me,
  newPerson,
  model,
}) => {
  const { field, button } = controlsOf(page);
  const expectInert = watchMarkup(page);
  const ben = await newPerson("Ben");
  const { id: project_id } = await projectOf(ben, "Billing", [me, "viewer"]);
  const clerk = body(
    await ben.api.POST("/api/v1/profiles", { body: { name: "clerk", scope_id: project_id } }),
  );
  await me.api.POST("/api/v1/memories", { body: { target: "memory", text: "Mine alone" } });
  model.on("Note", { calls: [["memory", { target: "memory", content: MARKUP }]] });
  await ben.chat("Note it", { project_id, profile_id: clerk.id, title: MARKUP });

  await page.goto("files");
  await expect(page.getByRole("heading", { level: 1, name: "Files" })).toBeVisible();
  await page.keyboard.type("gm");
  await expect(rows(page, NOTES)).toHaveText([/Mine alone/]);
  await field("Owner").selectOption("Billing (1)");
  await expect(rows(page, NOTES)).toHaveText([/Nothing yet/]);
  await field("Profile").selectOption("clerk (1)");
  await page.reload();
  await expect(rows(page, NOTES)).toContainText(`${MARKUP}Added by the agent for Ben in ${MARKUP}`);
  await expect(page.getByRole("main").getByRole("button")).toHaveAccessibleName(/^History of/);
  await checkScreen(page, "memory-viewer");
  await page.keyboard.press("j");
  await page.keyboard.press("Enter");
  await expect(rows(page, "Versions")).toContainText(MARKUP);
  await expect(button("Restore")).toHaveCount(0);
  await expectInert();
});
