import { expect } from "@playwright/test";
import { MODEL_KEY, PLAIN_REPLY } from "./support/model";
import { checkScreen, controlsOf } from "./support/screen";
import { startServer } from "./support/server";
import { test as onStack } from "./support/stack";

/** Without a base address, the shared server is not started. */
const test = onStack.extend({ baseURL: ({ browserName: _ }, use) => use(undefined) });

test("set-up makes the admin, connects a model and shows its reply", async ({ page, model, subPath }) => {
  test.slow();
  const server = await startServer(subPath, {});
  try {
    const { field, button } = controlsOf(page);
    await page.goto(server.url);
    await expect(page.getByRole("heading", { name: "Stoa is not set up yet" })).toBeVisible();
    await checkScreen(page, "setup-needed");

    const createAdmin = async (token: string | undefined) => {
      await page.goto(`${server.url}setup?token=${token}`);
      await field("Your name").fill("Ada Admin");
      await field("Email").fill("ada@example.com");
      await field("Password").fill("a long enough password");
      await button("Create account").click();
    };
    await createAdmin("mistyped");
    await expect(page.getByRole("alert")).toBeVisible();
    await expect(field("Your name")).toHaveValue("Ada Admin");
    await checkScreen(page, "setup-account");
    await createAdmin(/setup\?token=([\w-]+)/.exec(server.log.join("\n"))?.[1]);

    await expect(page.getByRole("heading", { name: "Connect a model" })).toBeVisible();
    await page.reload();
    await expect(field("Provider").getByRole("option")).toHaveCount(7);
    const findModels = async (key: string) => {
      await field("Provider").selectOption("Another compatible address");
      await field("Address").fill(model.url);
      await field("API key").fill(key);
      await button("Find models").click();
    };
    await findModels("sk-wrong");
    await expect(page.getByText("It refused the API key.")).toBeVisible();
    await field("Model").fill("scripted");
    await checkScreen(page, "setup-typed-model");

    await page.route("**/api/v1/models", (route) => route.abort(), { times: 1 });
    await button("Save and continue").click();
    await expect(page.getByRole("alert")).toContainText("could not be reached");
    await button("Save and continue").click();
    await button("Send").click();
    await expect(page.getByRole("alert")).toContainText("Incorrect API key.");
    await checkScreen(page, "setup-no-reply");

    await button("Use another model or key").click();
    await findModels(MODEL_KEY);
    await field("Model").click();
    await page.getByRole("option", { name: "scripted-large" }).click();
    await checkScreen(page, "setup-model");
    await button("Save and continue").click();

    // As for a model that came from variables: there is one, so nothing is asked about it.
    await expect(button("Send")).toBeVisible();
    await page.goto(`${server.url}setup`);
    await button("Send").click();
    await expect(page.getByText(PLAIN_REPLY)).toBeVisible();
    await page.reload();
    await expect(page.getByText(PLAIN_REPLY)).toBeVisible();
    expect(model.requests.map((request) => request.model)).toEqual(["scripted-large"]);
    await checkScreen(page, "setup-done");
    const providers = await (await page.request.get(`${server.url}api/v1/providers`)).json();
    expect(providers.items).toHaveLength(1);
    await page.getByRole("link", { name: "Start chatting" }).click();
    await expect(page).toHaveURL(server.url);
  } finally {
    await server.stop();
  }
});
