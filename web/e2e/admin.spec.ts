import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { MODEL_KEY } from "./support/model";
import { checkScreen, controlsOf } from "./support/screen";
import { body, test } from "./support/stack";

test.beforeEach(async ({ newPerson, context }) => (await newPerson("Olga Owner", "admin")).signIn(context));

test("an admin adds people and registers a folder", { tag: "@full" }, async ({ page, admin, server }) => {
  const { field, button, answer, choose, dialog } = controlsOf(page);
  await page.goto("settings/people");
  await button("Add person").click();
  await field("Name").fill("Cleo <b>Marsh</b>");
  await field("Email").fill(admin.email);
  await field("First password").fill("a first password");
  await answer("Add person");
  await expect(field("Email")).toHaveAttribute("aria-invalid", "true");
  await checkScreen(page, "settings-add-person");
  await field("Email").fill("cleo@example.com");
  await answer("Add person");
  await choose("Manage Cleo <b>Marsh</b>", "Edit");
  await field("Name").fill("Cleo Marsh");
  await field("Role").selectOption("Admin");
  await answer("Save");
  await expect(page.getByRole("row", { name: /Cleo Marsh/ })).toContainText("Admin");
  await checkScreen(page, "settings-people");

  const folder = join(server.root, "handbook");
  await mkdir(folder);
  await writeFile(join(folder, "welcome.txt"), "Hello");
  await page.goto("settings/workspaces");
  await button("New workspace").click();
  await field("Name").fill("Handbook");
  await field("Use a folder that is on the server").check();
  await field("Folder").fill(join(server.root, "missing"));
  await answer("Create workspace");
  await expect(dialog.getByRole("alert")).toContainText("existing folder");
  await checkScreen(page, "settings-register-folder");
  await field("Folder").fill(folder);
  await answer("Create workspace");
  await page.getByRole("link", { name: "Handbook" }).click();
  await page.getByRole("link", { name: "Open files" }).click();
  await expect(page.getByRole("tree", { name: "Contents" })).toContainText("welcome.txt");
});

test("an admin manages providers, models and the team's defaults", async ({ page, admin, model }) => {
  const { field, button, answer, choose, dialog } = controlsOf(page);
  const before = body(await admin.api.GET("/api/v1/team/settings"));
  try {
    await page.goto("settings/models");
    await button("Add provider").click();
    await field("Provider").selectOption("Another compatible address");
    await field("Address").fill(model.url);
    await field("API key").fill("a-wrong-key");
    await field("Name").fill("Our Ollama");
    await checkScreen(page, "settings-add-provider");
    await answer("Continue");
    await expect(dialog).toContainText("It refused the API key.");
    await checkScreen(page, "settings-refused-key");
    await answer("Cancel");
    await choose("Manage Our Ollama", "Edit");
    await field("API key").fill(MODEL_KEY);
    await dialog.getByText("Protocol and dialect").click();
    await field("Protocol").selectOption("OpenAI Responses");
    await answer("Save");
    const providers = async () => body(await admin.api.GET("/api/v1/providers")).items;
    await expect
      .poll(providers)
      .toContainEqual(expect.objectContaining({ name: "Our Ollama", protocol: "responses" }));
    await choose("Manage Our Ollama", "Add models");
    await dialog.getByRole("checkbox", { name: "scripted-large" }).check();
    await field("Or a model that is not listed").fill("typed-by-hand");
    await field("Context window").fill("8192");
    await checkScreen(page, "settings-add-models");
    await answer("Add");
    const large = page.getByRole("row", { name: /scripted-large/ });
    await expect(large).toContainText("$3.00, $15.00");
    await expect(large).toContainText("8,192");

    await choose("Manage typed-by-hand", "Edit");
    await field("Context window").fill("64000");
    await field("Input").fill("0.5");
    await field("Output").fill("2");
    await dialog.getByLabel("Reasoning effort").selectOption("Low");
    await checkScreen(page, "settings-edit-model");
    await answer("Save");
    await expect(dialog).toBeHidden();
    const typed = body(await admin.api.GET("/api/v1/models")).items.find(
      ({ name }) => name === "typed-by-hand",
    );
    expect(typed).toMatchObject({ context_window: 64000, effort: "low", prices: { input: 0.5, output: 2 } });

    await choose("Manage Our Ollama", "Edit");
    await dialog.getByText("Protocol and dialect").click();
    await field("Protocol").selectOption("OpenAI Chat Completions");
    await field("Send earlier reasoning back").selectOption("Never");
    await checkScreen(page, "settings-edit-provider");
    await answer("Save");
    await expect(dialog).toBeHidden();
    const stored = body(await admin.api.GET("/api/v1/providers")).items.find(
      ({ name }) => name === "Our Ollama",
    );
    expect(stored).toMatchObject({ has_key: true, dialect: { reasoning_echo: "off" } });

    await field("Reasoning effort").selectOption("Medium");
    await button("Model: scripted").click();
    await page.getByRole("option", { name: "scripted-large" }).click();
    await expect(large).toContainText("Default");
    await checkScreen(page, "settings-models");
    await admin.chat("Which model is this?");
    expect(model.requests.at(-1)).toMatchObject({ model: "scripted-large", reasoning_effort: "medium" });

    await choose("Manage typed-by-hand", "Remove");
    await answer("Remove model");
    await expect(button("Manage typed-by-hand")).toBeHidden();
    await choose("Manage Our Ollama", "Remove");
    await answer("Remove provider");
    await expect(large).toBeHidden();
  } finally {
    await admin.api.PATCH("/api/v1/team/settings", { body: before });
  }
});
