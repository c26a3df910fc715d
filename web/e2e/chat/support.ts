import { expect, type Page } from "@playwright/test";
import { body, type Person, test } from "../support/stack";

export const field = (page: Page) => page.getByRole("textbox", { name: "Message", exact: true });
export const conversation = (page: Page) => page.getByRole("region", { name: "Conversation" });
export const button = (page: Page, name: string) =>
  page.getByRole("main").getByRole("button", { name, exact: true });
export const said = (page: Page) => conversation(page).getByRole("article");

export async function say(page: Page, text: string) {
  await field(page).fill(text);
  await page.getByRole("button", { name: /^(Send|Queue)$/ }).click();
  await expect(field(page)).toHaveValue("");
}

/** On a phone it is in the chat's menu. */
export async function openFiles(page: Page) {
  if (test.info().project.name !== "phone") return button(page, "Files").click();
  await button(page, "Chat actions").click();
  await page.getByRole("menuitem", { name: "Files", exact: true }).click();
}

/** Waits until the last turn has its footer and nothing is under way. */
export async function expectIdle(page: Page, replies: number) {
  await expect(button(page, "Copy reply")).toHaveCount(replies);
  await expect(button(page, "Stop")).toBeHidden();
}

/** What people have said in a chat, as the server has it. */
export async function storedRequests(person: Person, id: string) {
  const { items } = body(
    await person.api.GET("/api/v1/sessions/{id}/messages", { params: { path: { id } } }),
  );
  return items.filter(({ role }) => role === "user");
}

export const openChatId = (page: Page) => new URL(page.url()).pathname.split("/").at(-1) ?? "";
