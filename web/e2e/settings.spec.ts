import { expect } from "@playwright/test";
import { checkScreen, controlsOf } from "./support/screen";
import { body, test } from "./support/stack";

test.use({ timezoneId: "Europe/Lisbon" });

test("a member keeps their account, preferences and keys", async ({ page, me, server, request }) => {
  const { field, button, answer, dialog } = controlsOf(page);
  await page.goto("settings");
  const sections = page.getByRole("navigation", { name: "Settings" }).getByRole("link");
  await expect(sections).toHaveText([
    "Account",
    "Preferences",
    "Notifications",
    "API keys",
    "Move in from Hermes",
    "Profiles",
    "Workspaces",
    "MCP servers",
    "Usage",
    "Activity",
  ]);
  await checkScreen(page, "settings");
  await sections.first().click();
  await field("Name").fill("Ana Neves");
  await button("Save name").click();
  await expect(page.getByText("Name saved")).toBeVisible();
  expect(body(await me.api.GET("/api/v1/me")).name).toBe("Ana Neves");
  await checkScreen(page, "settings-account");
  // Nobody chose it: using the app saves the browser's.
  const saved = async () => body(await me.api.GET("/api/v1/me/settings"));
  await expect.poll(saved).toMatchObject({ timezone: "Europe/Lisbon" });

  await page.goto("settings/preferences");
  await field("Send key").selectOption("mod_enter");
  await field("Reasoning effort").selectOption("High");
  await button("Time zone: Europe/Lisbon").click();
  await expect(page.getByRole("listbox").getByRole("option").first()).toHaveText(
    "Europe/Lisbon (this device)",
  );
  await page.getByRole("combobox", { name: "Search" }).fill("tokyo");
  await page.getByRole("option", { name: "Asia/Tokyo" }).click();
  await button("Model: The team's default").click();
  await page.getByRole("option", { name: "scripted", exact: true }).click();
  await checkScreen(page, "settings-preferences");
  // It follows the setting, which changes a moment after the click.
  await page.getByRole("radio", { name: "Dark" }).click();
  await expect(page.getByRole("radio", { name: "Dark" })).toBeChecked();
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
  await expect.poll(saved).toEqual({
    theme: "dark",
    send_key: "mod_enter",
    effort: "high",
    timezone: "Asia/Tokyo",
    profile_id: null,
    model_id: body(await me.api.GET("/api/v1/team/settings")).model_id,
  });
  await me.api.PATCH("/api/v1/me/settings", { body: { theme: "system" } });
  await expect(page.locator("html")).not.toHaveAttribute("data-theme");

  await page.goto("settings/api-keys");
  await button("New key").click();
  await field("Name").fill("Nightly report");
  await answer("Create key");
  const headers = { authorization: `Bearer ${await dialog.locator("code").textContent()}` };
  await checkScreen(page, "settings-new-key");
  await answer("Done");
  await checkScreen(page, "settings-keys");
  const created = new Date(body(await me.api.GET("/api/v1/api-keys")).items[0]?.created_at ?? "");
  const inTokyo = created.toLocaleTimeString("en-US", { timeZone: "Asia/Tokyo", timeStyle: "short" });
  await expect(page.locator("main time")).toHaveAttribute("title", new RegExp(inTokyo.replace(/\s/, "\\s")));
  await expect(await request.get(`${server.url}api/v1/me`, { headers })).toBeOK();
  await button("Revoke Nightly report").click();
  await answer("Revoke key");
  await expect(page.getByText("No keys yet")).toBeVisible();
  await checkScreen(page, "settings-keys-empty");
  expect((await saved()).timezone).toBe("Asia/Tokyo");
  expect((await request.get(`${server.url}api/v1/me`, { headers })).status()).toBe(401);

  await page.goto("settings/account");
  await button("Change password").click();
  await field("Current password").fill("not the password");
  await field("New password").fill("another long password");
  await answer("Change password");
  await expect(dialog.getByRole("alert")).toBeVisible();
  await checkScreen(page, "settings-password");
  await field("Current password").fill(me.password);
  await answer("Change password");
  await expect(page.getByText("Password changed")).toBeVisible();
  const data = { email: me.email, password: "another long password" };
  await expect(await request.post(`${server.url}api/v1/auth/login`, { data })).toBeOK();

  await page.goto("settings/people");
  await expect(page.getByText("There is nothing here")).toBeVisible();
  await checkScreen(page, "not-found");
});

test("workspaces are made, renamed, chosen and deleted", { tag: "@full" }, async ({ page, me }) => {
  const { field, button, answer, choose, dialog } = controlsOf(page);
  const row = (name: string) => page.getByRole("row").filter({ hasText: name });
  await me.api.POST("/api/v1/projects", { body: { name: "Billing" } });
  await page.goto("settings/workspaces");
  for (const [name, owner] of [
    ["Scratch", "Only you"],
    ["Invoices", "Billing"],
  ] as const) {
    await button("New workspace").click();
    await field("Name").fill(name);
    await field("Belongs to").selectOption(owner);
    await expect(dialog.getByRole("checkbox")).toHaveCount(0);
    await answer("Create workspace");
    await expect(row(name)).toContainText(owner);
  }
  await choose("Manage Invoices", "Make the project's default");
  await expect(row("Invoices")).toContainText("Default");
  await choose("Manage Scratch", "Rename");
  await field("Name").fill("Notes");
  await answer("Rename");
  await choose("Manage Notes", "Make my default");
  await expect(row("Notes")).toContainText("Default");
  await checkScreen(page, "settings-workspaces");

  await page.goto("settings/preferences");
  await expect(field("Workspace").locator("option:checked")).toHaveText("Notes");
  await Promise.all([page.waitForResponse(/workspaces\/./), field("Workspace").selectOption({ index: 0 })]);
  await page.goto("settings/workspaces");
  await choose("Manage Notes", "Delete");
  await expect(dialog).toContainText("Its files are deleted for good.");
  await answer("Delete workspace");
  await expect(row("Notes")).toHaveCount(0);
});
