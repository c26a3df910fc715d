import { expect } from "@playwright/test";
import { test as base } from "./support/company";
import { startMailbox } from "./support/receivers";
import { checkScreen, controlsOf } from "./support/screen";

const test = base.extend<{ mailbox: Awaited<ReturnType<typeof startMailbox>> }>({
  async mailbox({ admin }, use) {
    const mailbox = await startMailbox();
    await use(mailbox);
    // Other tests share the server, and expect it to have no mail.
    await admin.api.DELETE("/api/v1/team/mail").catch(() => {});
    mailbox.stop();
  },
});

test("mail is set up and tried, and then carries invitations and resets", async ({
  page,
  context,
  newPerson,
  mailbox,
}) => {
  const { field, button, answer, dialog } = controlsOf(page);
  const ada = await newPerson("Ada", "admin");
  await ada.signIn(context);
  await page.goto("settings/mail");
  await field("Host").fill("127.0.0.1");
  await field("From").fill("not an address");
  await field("Encryption").selectOption("None");
  await expect(field("Port")).toHaveValue("25");
  await field("Port").fill(String(mailbox.port));
  await button("Turn on mail").click();
  await expect(field("From")).toHaveAttribute("aria-invalid", "true");
  await expect(field("From")).toBeInViewport();
  await checkScreen(page, "mail-form");
  await field("From").fill("Stoa <stoa@example.com>");
  await button("Turn on mail").click();
  await button("Send a test").click();
  await expect(page.getByRole("list", { name: "Recent mail to you" })).toContainText("Delivered");
  await checkScreen(page, "mail-on");

  await page.goto("settings/people");
  await button("Invite").click();
  await dialog.getByLabel("Email").fill("cleo@example.com");
  await answer("Create link");
  await expect(dialog).toContainText("being mailed to cleo@example.com");
  await checkScreen(page, "invitation-mailed");

  await context.clearCookies();
  await page.goto("login");
  await field("Email").fill(ada.email);
  await checkScreen(page, "sign-in-with-reset");
  await button("Forgot your password?").click();
  await expect(field("Email")).toHaveValue(ada.email);
  await checkScreen(page, "forgot-password");
  await button("Send reset link").click();
  await expect(page.getByText("Check your mail")).toBeVisible();
  await checkScreen(page, "forgot-password-sent");
  await expect.poll(() => mailbox.letters).toHaveLength(3);
  expect(mailbox.letters.filter((letter) => letter.includes(ada.email))).toHaveLength(2);
});
