import { expect, type Page } from "@playwright/test";
import { exportedLines } from "./support/company";
import { projectOf } from "./support/lists";
import { checkScreen, controlsOf } from "./support/screen";
import { test as base, body } from "./support/stack";

const TEAM = "00000000-0000-0000-0000-000000000000";

/** `priced` is a model's id. A call to it costs $1.20; the default model has no price. */
const test = base.extend<{ priced: string }>({
  async priced({ admin }, use) {
    const provider_id = body(await admin.api.GET("/api/v1/providers")).items[0]?.id ?? "";
    const model = { provider_id, name: "priced", context_window: 32_000, prices: { input: 1000, output: 0 } };
    const { id } = body(await admin.api.POST("/api/v1/models", { body: model }));
    await use(id);
    await admin.api.DELETE("/api/v1/models/{id}", { params: { path: { id } } });
    await admin.api.PUT("/api/v1/budgets/{scope_id}", {
      params: { path: { scope_id: TEAM } },
      body: { monthly_limit: null },
    });
  },
});

const rowsOf = (page: Page, table: string) => page.getByRole("table", { name: table }).locator("tbody tr");
const budgetOf = (page: Page, name: string) =>
  page.getByRole("tabpanel").getByRole("listitem").filter({ hasText: name });

test("usage is shown by day, person, project and model, and an unknown price is no zero", async ({
  page,
  me,
  newPerson,
  priced,
}) => {
  const { field, button } = controlsOf(page);
  await page.goto("settings/usage");
  await expect(page.getByText("Nothing was used in these days")).toBeVisible();
  await checkScreen(page, "usage-empty");

  const ben = await newPerson("=Ben()");
  const { id: project_id } = await projectOf(me, "Billing <b>", [ben, "editor"]);
  await me.chat("One", { title: "One", project_id, model_id: priced });
  await ben.chat("Two", { title: "Two", project_id, model_id: priced });
  await ben.chat("His own", { title: "His own", model_id: priced });
  await me.chat("Three", { title: "Three" });
  await field("Period").selectOption("Last 30 days");
  await page.reload();
  await expect(rowsOf(page, "By person")).toHaveText([/Ana.*\$1\.20 \+ unknown/, /=Ben\(\).*\$1\.20$/]);
  await expect(rowsOf(page, "By project")).toHaveText([/Billing <b>.*\$2\.40$/, /Private chats.*Unknown$/]);
  await expect(rowsOf(page, "By model")).toHaveText([/priced.*\$2\.40$/, /scripted.*Unknown$/]);
  await expect(page.getByText("1 call has no price")).toBeVisible();
  await checkScreen(page, "usage");

  const chart = page.getByRole("slider", { name: "Cost by day" });
  await expect(chart).toHaveAttribute("aria-valuetext", /\$2\.40 \+ unknown · 3\.84k tokens · 3 calls/);
  await chart.scrollIntoViewIfNeeded();
  await checkScreen(page, "usage-chart");
  await chart.press("Home");
  await expect(chart).toHaveAttribute("aria-valuetext", /Nothing was used/);
  await chart.click();
  await expect(chart).toHaveAttribute("aria-valuenow", /^1[56]$/);
  await page.getByText("Show as a table").click();
  await expect(rowsOf(page, "By day")).toHaveText([/\$2\.40 \+ unknown/]);
  await page.getByRole("radio", { name: "Tokens" }).check();
  await expect(page.getByRole("slider", { name: "Tokens by day" })).toBeVisible();
  await rowsOf(page, "By model").last().scrollIntoViewIfNeeded();
  await checkScreen(page, "usage-tables");

  await field("Person").selectOption(ben.id);
  await page.reload();
  await expect(field("Period")).toHaveValue("30d");
  await expect(rowsOf(page, "By person")).toHaveText([/=Ben/]);
  expect((await exportedLines(page)).slice(1)).toEqual([
    expect.stringMatching(/"'=Ben\(\)".*"Billing <b>".*1\.200000$/),
  ]);

  await field("Period").selectOption("Choose days");
  await field("From").fill("2020-01-01");
  await expect(page.getByRole("alert")).toHaveText("A range can span a year at most.");
  await checkScreen(page, "usage-range");
  await field("To").fill("2020-02-01");
  await button("Clear filters").click();
  await expect(field("Person")).toHaveValue("");
  await expect(page).toHaveURL(/from=2020-01-01&to=2020-02-01/);
});

test("an owner's budget warns and stops, and one that an admin set is the admin's", { tag: "@full" }, async ({
  page,
  context,
  me,
  admin,
  newPerson,
  priced,
}) => {
  const { field, button, answer } = controlsOf(page);
  const { id: project_id } = await projectOf(me, "Forecasts");
  await projectOf(await newPerson("Ben"), "Hiring", [me, "editor"]);
  const spend = () => me.chat("Go", { title: "Go", project_id, model_id: priced });
  const setBudget = async (control: string, dollars: string) => {
    await button(control).click();
    await field("US dollars a month").fill(dollars);
    await answer("Save");
    await expect(field("US dollars a month")).toBeHidden();
  };
  const forecasts = budgetOf(page, "Forecasts");
  await spend();
  await page.goto("settings/usage?tab=budgets");
  await expect(page.getByRole("tabpanel").getByRole("button")).toHaveCount(1);
  await setBudget("Set budget: Forecasts", "1.5");
  await expect(forecasts).toContainText("Nearly used up$1.20 of $1.50 this month");
  await expect(forecasts.getByRole("progressbar")).toHaveAttribute("value", /^0\.(8|79)/);
  await checkScreen(page, "budgets-member");
  await page.getByRole("tab", { name: "Usage" }).click();
  await expect(page.getByText("The budget of Forecasts is nearly used up: $1.20 of $1.50.")).toBeVisible();

  await spend();
  await page.goto(`t/${(await spend()).id}`);
  await expect(
    page.getByText("The monthly budget of the project Forecasts is used up").first(),
  ).toBeVisible();
  await checkScreen(page, "budget-stops-chat");
  await page.goto("settings/usage");
  await expect(page.getByRole("alert")).toContainText("is used up: $2.40 of $1.50.");
  await checkScreen(page, "usage-used-up");
  await page.getByRole("tab", { name: "Budgets" }).click();
  await admin.api.PUT("/api/v1/budgets/{scope_id}", {
    params: { path: { scope_id: project_id } },
    body: { monthly_limit: 10 },
  });
  await expect(forecasts).toContainText("$2.40 of $10.00 this month · Set by an admin");
  await expect(forecasts.getByRole("button")).toBeHidden();

  await (await newPerson("Treasurer", "admin")).signIn(context);
  await page.reload();
  await setBudget("Set budget: The whole team", "500");
  await setBudget("Change: Forecasts", "");
  await expect(forecasts).toContainText("No budget");
  await setBudget("Set budget: Treasurer", "0");
  await expect(budgetOf(page, "Treasurer")).toContainText("Used up");
  await budgetOf(page, "The whole team").scrollIntoViewIfNeeded();
  await checkScreen(page, "budgets-admin");
  await button("Change: The whole team").click();
  await expect(field("US dollars a month")).toHaveValue("500");
  await checkScreen(page, "budget-dialog");
});

test("a month and a whole year of days fit the chart", { tag: "@full" }, async ({ page, me: _ }) => {
  // The server cannot be made to have spent in the past, so here its answer is filled in.
  await page.route("**/api/v1/usage?*", async (route) => {
    const report = await (await route.fetch()).json();
    for (
      let at = Date.parse(report.from), count = 0;
      at <= Date.parse(report.to);
      at += 86_400_000, count++
    ) {
      const spent = { calls: 900, input_tokens: 4e7, output_tokens: 2e5, unpriced_calls: count % 9 ? 0 : 4 };
      const name = new Date(at).toISOString().slice(0, 10);
      if (count % 7 < 5)
        report.by_day.push({ ...report.total, ...spent, name, cost: 300 + ((count * 377) % 900) });
    }
    await route.fulfill({ json: { ...report, total: { ...report.by_day[0], cost: 123_456.78 } } });
  });
  for (const [to, days] of [
    ["2024-01-31", "31"],
    ["2024-12-31", "366"],
  ] as const) {
    await page.goto(`settings/usage?from=2024-01-01&to=${to}`);
    const chart = page.getByRole("slider", { name: "Cost by day" });
    await expect(chart).toHaveAttribute("aria-valuemax", days);
    await chart.press("End");
    await expect(chart).toHaveAttribute("aria-valuenow", days);
    await checkScreen(page, `usage-${days}-days`);
  }
});
