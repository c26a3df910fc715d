import type { Page } from "@playwright/test";
import { expect } from "@playwright/test";
import { checkScreen, controlsOf } from "./support/screen";
import { type Person, test } from "./support/stack";

async function signIn(page: Page, { email, password }: Pick<Person, "email" | "password">) {
  const { field, button } = controlsOf(page);
  await field("Email").fill(email);
  await field("Password").fill(password);
  await button("Sign in").click();
}

test("signing in opens what was asked for, and signing out empties every tab", async ({
  page,
  context,
  newPerson,
  isMobile,
}) => {
  const ana = await newPerson("Ana");
  const { field, button, choose } = controlsOf(page);
  const asked: string[] = [];
  page.on("request", (request) => asked.push(request.url()));

  await page.goto("settings/account");
  await signIn(page, { ...ana, password: "not the password" });
  await expect(page.getByRole("alert")).toContainText("The email address or the password is wrong.");
  await expect(field("Email")).toHaveValue(ana.email);
  expect(asked.filter((url) => url.includes("/api/v1/events"))).toEqual([]);
  await checkScreen(page, "sign-in");

  await signIn(page, ana);
  await expect(field("Name")).toHaveValue("Ana");
  const other = await context.newPage();
  await other.goto("login");
  await expect(other).not.toHaveURL(/login/);

  await page.bringToFront();
  if (isMobile) await button("Sign out").click();
  else await choose("Account: Ana", "Sign out");
  for (const tab of [page, other])
    await expect(tab.getByRole("heading", { name: "Sign in to Stoa" })).toBeVisible();

  await signIn(page, ana);
  await expect(other.getByRole("navigation", { name: "Main" })).toBeVisible();
});

test("a sign-in that ends keeps the page for the same person, and nothing for another", {
  tag: "@full",
}, async ({ page, me, newPerson }) => {
  const { field, dialog } = controlsOf(page);
  const endSignIn = async () => {
    const body = { current_password: me.password, new_password: me.password };
    await me.api.POST("/api/v1/me/password", { body });
    await expect(dialog).toContainText("Sign in again");
  };
  await me.chat(undefined, { title: "Ana's private plan" });
  await page.goto("./");
  const composer = page.getByRole("textbox", { name: /message/i });
  await composer.fill("Half a thought");

  await endSignIn();
  await expect(field("Email")).toHaveValue(me.email);
  await checkScreen(page, "sign-in-again");
  await signIn(page, me);
  await expect(dialog).toBeHidden();
  await expect(composer).toHaveValue("Half a thought");

  await endSignIn();
  const reloaded = page.waitForEvent("load");
  await signIn(page, await newPerson("Ben"));
  await reloaded;
  await expect(composer).toHaveValue("");
  await expect(page.getByText("Ana")).toHaveCount(0);
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain("Half a thought");
});

test("a first load fetches each thing once, and cookies are renewed before they end", {
  tag: "@full",
}, async ({ page, context, me }) => {
  const { field } = controlsOf(page);
  const calls: string[] = [];
  page.on("request", (request) => request.url().includes("/api/v1/") && calls.push(request.url()));
  const renewal = () =>
    page.waitForResponse((response) => response.url().endsWith("/auth/refresh") && response.ok());

  await page.clock.install();
  await page.goto("settings/preferences");
  await expect(field("Workspace")).not.toHaveValue("");
  // A change makes the round trip, so any second fetch of the first load has begun by then.
  const firstLoad = [...calls];
  await me.api.PATCH("/api/v1/me/settings", { body: { send_key: "mod_enter" } });
  await expect(field("Send key")).toHaveValue("mod_enter");
  expect(firstLoad).toEqual([...new Set(firstLoad)]);
  expect(calls.filter((url) => url.endsWith("/me"))).toHaveLength(1);

  await context.clearCookies({ name: "stoa_access" });
  await Promise.all([renewal(), page.reload()]);
  await expect(field("Send key")).toHaveValue("mod_enter");
  await Promise.all([renewal(), page.clock.fastForward("14:00")]);
});
