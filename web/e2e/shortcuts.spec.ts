import { expect } from "@playwright/test";
import { chatList, outline } from "./support/lists";
import { checkScreen } from "./support/screen";
import { test } from "./support/stack";

test("keys move through lists and pages, but not from a field or when turned off", async ({ page, me }) => {
  const third = await me.chat(undefined, { title: "Third" });
  for (const title of ["Second", "First"]) await me.chat(undefined, { title });
  const link = (name: string) => chatList(page).getByRole("link", { name });
  const { keyboard } = page;

  await page.goto("search");
  await page.getByRole("searchbox").pressSequentially("gc?");
  await expect(page).toHaveURL("search?q=gc%3F");
  await page.getByRole("searchbox").blur();
  await keyboard.type("gf");
  await expect(page).toHaveURL(/\/files/);
  await keyboard.type("gc");
  await expect(link("First")).toBeVisible();

  await keyboard.type("jjjk");
  await expect(link("Second")).toBeFocused();
  await keyboard.press("m");
  await expect(page.getByRole("dialog", { name: "Move chat" })).toBeVisible();
  await keyboard.press("Escape");
  await expect(link("Second")).toBeFocused();
  await keyboard.press("e");
  await expect(outline(chatList(page))).toHaveText(["Today", "First", "Third"]);
  await keyboard.press("ArrowUp");
  await expect(link("First")).toBeFocused();
  await keyboard.press("ArrowDown");
  await keyboard.press("Enter");
  await expect(page).toHaveURL(`t/${third.id}`);
  await page.goBack();
  await expect(link("First")).toBeVisible();
  await keyboard.press("c");
  await expect(page.getByRole("textbox", { name: "Message" })).toHaveValue("");
  await page.goBack();
  await expect(link("First")).toBeVisible();

  await keyboard.press("?");
  const toggle = page.getByRole("switch", { name: "Single-key shortcuts" });
  await expect(toggle).toBeChecked();
  await checkScreen(page, "shortcuts");
  await toggle.click();
  await page.reload();
  await expect(link("First")).toBeVisible();
  await keyboard.type("jc");
  await expect(link("First")).not.toBeFocused();
  await expect(page).toHaveURL("chats");
  await keyboard.press("ControlOrMeta+k");
  await page.getByRole("option", { name: "Keyboard shortcuts" }).click();
  await expect(toggle).not.toBeChecked();
});
