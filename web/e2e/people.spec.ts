import { expect, type Page } from "@playwright/test";
import { test as base, signInWithPassword } from "./support/company";
import { projectOf } from "./support/lists";
import { checkScreen, controlsOf } from "./support/screen";
import { body } from "./support/stack";

/** `guest` is another browser, in which nobody has signed in. */
const test = base.extend<{ guest: Page }>({
  async guest({ browser, baseURL }, use) {
    const context = await browser.newContext({ baseURL });
    await use(await context.newPage());
    await context.close();
  },
});

const mainNavigation = (page: Page) => page.getByRole("navigation", { name: "Main" });

async function takeLink(page: Page): Promise<string> {
  const { dialog, answer } = controlsOf(page);
  const link = await dialog.locator("code").innerText();
  await answer("Done");
  return link;
}

test("an invitation brings one person into the team and a project", async ({
  page,
  context,
  guest,
  newPerson,
}) => {
  const olga = await newPerson("Olga", "admin");
  await projectOf(olga, "Billing");
  await olga.signIn(context);
  const { field, button, answer, dialog } = controlsOf(page);
  const theirs = controlsOf(guest);
  await page.goto("settings/people");
  await button("Invite").click();
  await field("Email").fill(olga.email);
  await field("Project").selectOption("Billing");
  await field("Role in the project").selectOption("Viewer");
  await answer("Create link");
  await expect(field("Email")).toHaveAttribute("aria-invalid", "true");
  await checkScreen(page, "people-invite");
  await field("Email").fill("dora@example.com");
  await answer("Create link");
  await expect(dialog).toContainText("works once");
  await expect(dialog).toContainText(/only on this machine.*STOA_LISTEN.*STOA_PUBLIC_URL/);
  await checkScreen(page, "people-link");
  const link = await takeLink(page);
  await button("Invite").click();
  await answer("Create link");
  const openLink = await takeLink(page);
  const invitations = page.getByRole("table", { name: "Invitations" });
  await expect(invitations.getByRole("row", { name: /dora@/ })).toContainText("Billing, as viewer");
  await invitations.scrollIntoViewIfNeeded();
  await checkScreen(page, "people-invitations");

  await guest.goto(link);
  await expect(guest.getByText("Olga has invited you.")).toBeVisible();
  await expect(theirs.field("Email")).toHaveValue("dora@example.com");
  await expect(theirs.field("Email")).not.toBeEditable();
  await checkScreen(guest, "invitation");
  await theirs.field("Your name").fill("Dora <i>Lund</i>");
  await theirs.field("Password").fill("a password of her own");
  await theirs.button("Create account").click();
  await expect(mainNavigation(guest)).toBeVisible();
  await guest.goto("projects");
  await expect(guest.getByRole("main").getByRole("link", { name: "Billing Viewer" })).toBeVisible();
  await expect(page.getByRole("row", { name: /Dora <i>Lund/ })).toContainText("Password");
  await expect(invitations).not.toContainText("dora@");

  await guest.goto(link);
  await expect(guest.getByRole("heading", { name: "This link does not work" })).toBeVisible();
  await checkScreen(guest, "invitation-used");
  await guest.goto(openLink);
  await expect(guest.getByText("You are signed in as dora@example.com")).toBeVisible();
  await theirs.field("Your name").fill("Too Late");
  await theirs.field("Email").fill("late@example.com");
  await theirs.field("Password").fill("a password of their own");
  const openRow = page.locator("tr", { hasText: "Anyone with the link" });
  await expect(openRow).toHaveCount(1);
  await button("Revoke the invitation for anyone with the link").click();
  await answer("Revoke");
  // Another spec on this server may have left an invitation of its own.
  await expect(openRow).toHaveCount(0);
  await theirs.button("Create account").click();
  await expect(guest.getByRole("alert")).toContainText("Ask an admin for a new one.");
});

test("a reset link sets a password once, and ends other sign-ins", { tag: "@full" }, async ({
  page,
  context,
  guest,
  admin,
  newPerson,
}) => {
  const rita = await newPerson("Rita");
  await admin.signIn(context);
  const { choose, answer } = controlsOf(page);
  await page.goto("settings/people");
  await choose("Manage Rita", "Reset password");
  await answer("Create link");
  const link = await takeLink(page);

  await guest.goto(link);
  await guest.getByLabel("New password").fill("what she will remember");
  await expect(guest.getByText(rita.email)).toBeVisible();
  await checkScreen(guest, "reset");
  await guest.getByRole("button", { name: "Set password and sign in" }).click();
  await expect(mainNavigation(guest)).toBeVisible();
  await expect(rita.api.GET("/api/v1/me")).rejects.toThrow(/401/);

  await guest.context().clearCookies();
  await guest.goto(link);
  await guest.getByRole("link", { name: "Go to Stoa" }).click();
  await signInWithPassword(guest, { ...rita, password: "what she will remember" });
  await expect(mainNavigation(guest)).toBeVisible();
});

test("someone is disabled, enabled and removed, and their name stays on what they wrote", {
  tag: "@full",
}, async ({ page, context, guest, newPerson }) => {
  const [owen, vera] = [await newPerson("Owen", "admin"), await newPerson("Vera")];
  const [shared, other] = [
    await projectOf(vera, "Research", [owen, "editor"]),
    await projectOf(owen, "Sales"),
  ];
  const chat = await vera.chat("Vera's findings", { project_id: shared.id });
  await Promise.all([owen.signIn(context), vera.signIn(guest.context())]);
  const { choose, answer, button, dialog } = controlsOf(page);
  const row = page.getByRole("row", { name: /Vera/ });
  await guest.goto("settings/account");
  await expect(guest.getByLabel("Name", { exact: true })).toHaveValue("Vera");

  await page.goto("settings/people");
  await choose("Manage Vera", "Disable");
  await checkScreen(page, "people-disable");
  await answer("Disable");
  await expect(row).toContainText("Disabled");
  await checkScreen(page, "people");
  await expect(guest.getByRole("dialog", { name: "Sign in again" })).toBeVisible();
  await signInWithPassword(guest, vera);
  await expect(guest.getByRole("alert")).toBeVisible();

  await page.goto(`projects/${other.id}?tab=members`);
  await button("Add member").click();
  await expect(page.getByRole("option", { name: "admin@example.com" })).toBeVisible();
  await expect(page.getByRole("option", { name: vera.email })).toHaveCount(0);
  await page.goto(`projects/${shared.id}?tab=members`);
  await expect(page.getByRole("list", { name: "Members" })).toContainText("Vera (disabled)");

  await page.goto("settings/people");
  await choose("Manage Vera", "Enable");
  await expect(row).toContainText("Active");
  await signInWithPassword(guest, vera);
  await expect(guest.getByRole("dialog")).toBeHidden();

  await choose("Manage Vera", "Remove");
  await expect(dialog).toContainText("Their private chats");
  await checkScreen(page, "people-remove");
  await answer("Remove");
  await expect(row).toBeHidden();
  await expect(guest.getByRole("dialog", { name: "Sign in again" })).toBeVisible();
  await page.goto(`t/${chat.id}`);
  await expect(page.getByRole("main").getByText("Vera", { exact: true })).toBeVisible();
  expect(body(await owen.api.GET("/api/v1/projects")).items).toContainEqual(
    expect.objectContaining({ id: shared.id, role: "owner" }),
  );
});

test("the last admin stays, and any other may go", { tag: "@full" }, async ({
  page,
  context,
  admin,
  newPerson,
}) => {
  for (const { id, role } of body(await admin.api.GET("/api/v1/users")).items) {
    if (role === "admin" && id !== admin.id)
      await admin.api.PATCH("/api/v1/users/{id}", { params: { path: { id } }, body: { role: "member" } });
  }
  await admin.signIn(context);
  const { choose, answer, field, dialog } = controlsOf(page);
  await page.goto("settings/people");
  for (const action of ["Disable", "Remove", "Edit"]) {
    await choose(`Manage ${admin.name}`, action);
    if (action === "Edit") await field("Role").selectOption("Member");
    await answer(action === "Edit" ? "Save" : action);
    await expect(dialog.getByRole("alert")).toHaveText("The team needs at least one admin.");
    await answer("Cancel");
  }

  await (await newPerson("Lena", "admin")).signIn(context);
  await page.reload();
  await choose("Manage Lena", "Remove");
  await expect(dialog).toContainText("This is your own account.");
  await answer("Remove");
  await expect(page.getByRole("heading", { name: "Sign in to Stoa" })).toBeVisible();
});
