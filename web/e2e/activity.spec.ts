import { expect, type Page } from "@playwright/test";
import { exportedLines } from "./support/company";
import { projectOf } from "./support/lists";
import { checkScreen, controlsOf } from "./support/screen";
import { test } from "./support/stack";

const entriesOf = (page: Page) => page.getByRole("list", { name: "Activity" }).getByRole("listitem");

async function unfoldFilters(page: Page) {
  if (test.info().project.name === "phone") await page.locator("summary", { hasText: "Filters" }).click();
}

test("an admin filters the log, comes back to a filter, and exports it", async ({
  page,
  context,
  newPerson,
}) => {
  const [olga, hugo] = [await newPerson("Olga", "admin"), await newPerson("Hugo Auditee")];
  await projectOf(hugo, "Ledger <b>", [olga, "viewer"]);
  await hugo.api.POST("/api/v1/api-keys", { body: { name: "100% & more" } });
  await olga.signIn(context);
  const { field, button } = controlsOf(page);
  const entries = entriesOf(page);
  await page.goto("settings/activity");
  await expect(entries.first()).toContainText("Olga · Sign-ins · from 127.0.0.1");
  await checkScreen(page, "activity");

  await unfoldFilters(page);
  await field("Person").selectOption("Hugo Auditee");
  await expect(entries).toHaveText([
    /Created the API key/,
    /viewer/,
    /Created the project Ledger <b>/,
    /Signed in/,
  ]);
  await field("Project").selectOption("Ledger <b>");
  await expect(entries).toHaveCount(2);
  await field("Category").selectOption("Deletions");
  await expect(page.getByText("No entry matches")).toBeVisible();
  await checkScreen(page, "activity-empty");
  await page.goBack();
  await page.goBack();
  await expect(entries).toHaveCount(4);

  await field("Search the log").fill("100% & MORE");
  await expect(entries).toHaveCount(1);
  await page.reload();
  await expect(field("Search the log")).toHaveValue("100% & MORE");
  await expect(entries).toHaveText([/Created the API key 100% & more/]);
  expect(await exportedLines(page)).toEqual([
    expect.stringContaining('"time","person"'),
    expect.stringContaining('"Hugo Auditee","key","key_created"'),
  ]);
  await unfoldFilters(page);
  await field("To").fill("2020-01-01");
  await button("Clear filters").click();
  await expect(field("Search the log")).toHaveValue("");
  await expect(field("To")).toHaveValue("");
  await expect(page).toHaveURL(/settings\/activity\??$/);
});

test("a member pages through their own part, by the days of their time zone", { tag: "@full" }, async ({
  page,
  me,
  newPerson,
}) => {
  await projectOf(await newPerson("Ben"), "Not hers");
  for (let count = 1; count <= 55; count++)
    await me.api.POST("/api/v1/api-keys", { body: { name: `no. ${count}` } });
  // At any hour, one of these is on another day than UTC.
  const timeZone = new Date().getUTCHours() < 10 ? "Pacific/Pago_Pago" : "Pacific/Kiritimati";
  await me.api.PATCH("/api/v1/me/settings", { body: { timezone: timeZone } });
  const { field } = controlsOf(page);
  const entries = entriesOf(page);
  await page.goto("settings/activity");
  await expect(entries).toHaveCount(50);
  await page.getByRole("button", { name: "Show more" }).scrollIntoViewIfNeeded();
  await expect(entries.last()).toContainText(`Added ${me.email}`);
  await expect(entries.filter({ hasText: "Created the API key" })).toHaveCount(55);
  await expect(entries.filter({ hasText: "Not hers" })).toHaveCount(0);

  await unfoldFilters(page);
  const at = new Date((await entries.first().locator("time").getAttribute("datetime")) ?? "");
  for (const zone of ["UTC", timeZone]) {
    const day = at.toLocaleDateString("sv", { timeZone: zone });
    await field("From").fill(day);
    await field("To").fill(day);
    await expect(
      page.getByText(zone === "UTC" ? "No entry matches" : "Created the API key no. 55"),
    ).toBeVisible();
  }
});
