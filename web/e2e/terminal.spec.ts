import { expect } from "@playwright/test";
import { checkScreen, controlsOf } from "./support/screen";
import { test as base } from "./support/stack";
import { openTerminal, type Terminal } from "./support/terminal";

const test = base.extend<{ terminal: Terminal }>({
  async terminal({ server }, use) {
    const terminal = await openTerminal('"$STOA" login --browser && "$STOA" tui', { STOA_URL: server.url });
    await use(terminal);
    await terminal.close();
  },
});

const CODE = /[A-Z]{4}-[A-Z]{4}/;

test("a terminal is signed in from the browser, and both show one chat live", async ({
  page,
  terminal,
  model,
  newPerson,
}) => {
  const { field, button } = controlsOf(page);
  const ana = await newPerson("Ana");
  await expect.poll(terminal.screen).toMatch(CODE);
  const shown = await terminal.screen();
  await page.goto(/http\S+/.exec(shown)?.[0] ?? "");
  await field("Email").fill(ana.email);
  await field("Password").fill(ana.password);
  await button("Sign in").click();
  await field("Code").fill("BBBB-BBBB");
  await button("Sign the terminal in").click();
  await expect(page.getByText("No terminal is waiting with this code.")).toBeVisible();
  await checkScreen(page, "device-wrong-code");
  await field("Code").fill(CODE.exec(shown)?.[0].toLowerCase() ?? "");
  await button("Sign the terminal in").click();
  await expect(page.getByRole("heading", { name: "Your terminal is signed in" })).toBeVisible();
  await checkScreen(page, "device-done");

  model.on("Name a colour", { text: "Teal, of course." });
  model.on("And another", { text: "Perhaps amber would suit you.", holdAfter: 2 });
  await expect.poll(terminal.screen).toContain("New chat");
  await terminal.enter("Name a colour");
  await expect.poll(terminal.screen).toContain("Teal, of course.");

  await page.goto("chats");
  await page.getByRole("main").getByRole("link", { name: "Name a colour" }).click();
  await expect(page.getByText("Teal, of course.")).toBeVisible();
  await page.getByRole("textbox", { name: "Message" }).fill("And another");
  await button("Send").click();

  await expect.poll(terminal.screen).toMatch(/And another\s+Perhaps amber\s*\n/);
  model.release();
  await expect.poll(terminal.screen).toContain("Perhaps amber would suit you.");
});
