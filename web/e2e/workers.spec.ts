import { expect } from "@playwright/test";
import { test } from "./support/company";
import { checkScreen } from "./support/screen";

test("an admin sees the workers, their sandboxes and the queue", async ({ page, context, newPerson }) => {
  await (await newPerson("Ada", "admin")).signIn(context);
  await page.goto("settings/workers");

  await expect(page.getByRole("table", { name: "Workers" })).toContainText(/Alive\s*On.*of 1000/);
  await expect(page.getByRole("region", { name: "Queue" })).toContainText(/In a worker now\.\s*\d+/);
  await checkScreen(page, "settings-workers");
});
