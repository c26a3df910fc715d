import { type Browser, expect, type Page, test } from "@playwright/test";
import type { components } from "../../src/api/schema";
import type { Reply } from "./model";
import { body, type Person } from "./stack";

type Schemas = components["schemas"];
type ColumnName = "Backlog" | "In progress" | "Review" | "Done";

export const isPhone = () => test.info().project.name === "phone";

export const writing = (path: string, content: string): Reply => ({
  calls: [["write_file", { path, content }]],
});
export const running = (command: string): Reply => ({ calls: [["terminal", { command }]] });

export async function addTask({ api }: Person, task: Schemas["NewTask"]) {
  return body(await api.POST("/api/v1/tasks", { body: task }));
}

export async function stored({ api }: Person, { id }: { id: string }) {
  return body(await api.GET("/api/v1/tasks/{id}", { params: { path: { id } } }));
}

/** Starts a task, and waits for its run to end. */
export async function finishTask(person: Person, task: Schemas["NewTask"]) {
  const made = await addTask(person, task);
  await person.api.GET("/api/v1/runs/{id}/events", {
    params: { path: { id: made.run_id ?? "" } },
    parseAs: "text",
  });
  return made;
}

/** Another browser, of the same size. */
export async function browserOf(browser: Browser, person: Person): Promise<Page> {
  const context = await browser.newContext();
  await person.signIn(context);
  return context.newPage();
}

/** On a phone, it switches to the column. */
export async function column(page: Page, name: ColumnName) {
  if (isPhone()) await page.getByRole("tab", { name: new RegExp(`^${name}`) }).click();
  return page.getByRole("region", { name, exact: true });
}

export async function cardIn(page: Page, name: ColumnName, title: string) {
  const cards = (await column(page, name)).getByRole("listitem");
  return cards.filter({ has: page.getByRole("link", { name: title }) });
}

export async function moveByMenu(page: Page, title: string, to: ColumnName) {
  await page.getByRole("button", { name: `Move ${title}` }).click();
  await page.getByRole("menuitemradio", { name: to }).click();
}

/** Beside the chat on a desk, and over it on a phone. */
export const changesPanel = (page: Page) =>
  page.getByRole(isPhone() ? "dialog" : "complementary", { name: "Changes", exact: true });

/** A card in Review opens with its changes on a desk. On a phone they are one step further. */
export async function openReview(page: Page, title: string) {
  await (await cardIn(page, "Review", title)).getByRole("link").click();
  if (isPhone()) {
    await page.getByRole("button", { name: "Chat actions" }).click();
    await page.getByRole("menuitem", { name: "Changes" }).click();
  }
  await expect(changesPanel(page)).toBeVisible();
  return changesPanel(page);
}

export const reviewBar = (page: Page) =>
  (isPhone() ? changesPanel(page) : page).getByRole("group", { name: "Review", exact: true });
