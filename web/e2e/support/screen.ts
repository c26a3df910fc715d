import { type Page, test } from "@playwright/test";
import { expectAccessible, expectNoSidewaysScroll } from "./checks";

/** The checks that every screen must pass. With STOA_TEST_PICTURES it also leaves pictures in that folder. */
export async function checkScreen(page: Page, name: string) {
  await expectAccessible(page);
  await expectNoSidewaysScroll(page);
  const folder = process.env.STOA_TEST_PICTURES;
  if (!folder) return;
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    const path = `${folder}/${test.info().project.name}-${colorScheme}-${name}.png`;
    await page.screenshot({ path, animations: "disabled" });
  }
}

/** The controls that tests reach for most, by their whole names. */
export function controlsOf(page: Page) {
  const button = (name: string) => page.getByRole("button", { name, exact: true });
  const dialog = page.locator("dialog[open]").last();
  return {
    button,
    dialog,
    field: (label: string) => page.getByLabel(label, { exact: true }),
    /** Presses a button of the topmost dialog. */
    answer: (name: string) => dialog.getByRole("button", { name, exact: true }).click(),
    async choose(menu: string, item: string) {
      await button(menu).click();
      await page.getByRole("menuitem", { name: item, exact: true }).click();
    },
  };
}
