import { expect } from "@playwright/test";
import { test } from "../support/gallery";
import { checkScreen } from "../support/screen";

test.beforeEach(({ page }) => page.goto("./"));

test("a menu and its confirmation work by keyboard, and return the focus", async ({ page }) => {
  const trigger = page.getByRole("button", { name: "Chat actions" });
  await trigger.press("Enter");
  await checkScreen(page, "gallery-menu");
  await page.keyboard.press("ArrowDown");
  await expect(page.getByRole("menuitem", { name: "Duplicate" })).toBeFocused();
  await page.keyboard.press("d");
  await page.keyboard.press("Enter");

  await expect(page.getByRole("button", { name: "Cancel" })).toBeFocused();
  await checkScreen(page, "gallery-confirm");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("alertdialog")).toBeHidden();
  await expect(trigger).toBeFocused();
  await expect(page.getByText("Chat deleted")).toBeHidden();
});

test("a toast can be acted on over a dialog", { tag: "@full" }, async ({ page }) => {
  await page.getByRole("button", { name: "Chat actions" }).click();
  await page.getByRole("menuitem", { name: "Archive" }).click();
  await page.getByRole("button", { name: "New project" }).press("Enter");
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(page.getByText("Chat restored")).toBeVisible();
  await expect(page.getByRole("dialog", { name: "New project" })).toBeVisible();
});

test("a picker inside a form searches, chooses and closes by itself", async ({ page }) => {
  await page.getByRole("button", { name: "New project" }).click();
  await expect(page.getByLabel("Name")).toBeFocused();
  const trigger = page.getByRole("button", { name: "Default model" });
  await trigger.click();
  await checkScreen(page, "gallery-picker");
  await page.getByRole("combobox").fill("anthropic");
  await expect(page.getByRole("option")).toHaveCount(2);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(trigger).toHaveText("Claude Haiku");

  await trigger.click();
  await page.keyboard.press("Escape");
  await expect(trigger).toBeFocused();
  await page.getByLabel("Name").fill("Billing");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Created Billing")).toBeVisible();
});

test("a press on the backdrop closes a dialog", { tag: "@full" }, async ({ page }) => {
  await page.getByRole("button", { name: "New project" }).click();
  await expect(page.getByRole("dialog")).toBeVisible();
  await page.mouse.click(5, 5);
  await expect(page.getByRole("dialog")).toBeHidden();
});

test("arrows move between tabs", { tag: "@full" }, async ({ page }) => {
  await page.getByRole("tab", { name: "Changes" }).press("ArrowLeft");
  await expect(page.getByRole("tab", { name: "Details", selected: true })).toBeFocused();
});

test("a tooltip shows for the keyboard until Escape", { tag: "@full" }, async ({ page }) => {
  await page.getByRole("button", { name: "GPT-4.1" }).press("Tab");
  await expect(page.getByText("Dictate")).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(page.getByText("Dictate")).toBeHidden();
});

test("copying works without the clipboard API, as on plain http", { tag: "@full" }, async ({ page }) => {
  await page.evaluate(() => Object.defineProperty(navigator, "clipboard", { value: undefined }));
  await page.getByRole("button", { name: "Copy" }).click();
  await expect(page.getByRole("button", { name: "Copied" })).toBeFocused();
  await page.getByLabel("Instructions").press("ControlOrMeta+v");
  await expect(page.getByLabel("Instructions")).toHaveValue("copied from the gallery");
});

test("the editor saves by keyboard and keeps a file's line endings", async ({ page }) => {
  await page.goto("code");
  await page.getByRole("textbox", { name: "greet.py" }).press("ControlOrMeta+End");
  await page.keyboard.type("a\nb");
  await page.keyboard.press("ControlOrMeta+s");
  await expect(page.getByText("Saved 5 lines")).toBeVisible();
});
