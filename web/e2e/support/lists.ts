import { expect, type Locator, type Page } from "@playwright/test";
import { body, type Person } from "./stack";

/** The page's own list of chats, not the sidebar's. */
export const chatList = (page: Page) => page.getByRole("main").getByRole("list", { name: "Chats" });

/** A list's headings and titles, from the top. */
export const outline = (list: Locator) => list.locator("h2, [data-row]");

export const rowOf = (page: Page, title: string) =>
  chatList(page)
    .getByRole("listitem")
    .filter({ has: page.getByRole("link", { name: title, exact: true }) });

export async function openMenu(page: Page, title: string) {
  await rowOf(page, title)
    .getByRole("button", { name: /^Actions for/ })
    .click();
  await expect(page.getByRole("menu")).toBeVisible();
}

export const choose = (page: Page, item: string) =>
  page.getByRole("menuitem", { name: item, exact: true }).click();

export async function chooseFor(page: Page, title: string, item: string) {
  await openMenu(page, title);
  await choose(page, item);
}

export async function projectOf(owner: Person, name: string, ...members: [Person, "editor" | "viewer"][]) {
  const project = body(await owner.api.POST("/api/v1/projects", { body: { name, color: "teal" } }));
  for (const [{ id: user_id }, role] of members) {
    await owner.api.PUT("/api/v1/projects/{id}/members/{user_id}", {
      params: { path: { id: project.id, user_id } },
      body: { role },
    });
  }
  return project;
}
