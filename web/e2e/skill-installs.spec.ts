import { readFile } from "node:fs/promises";
import { expect, type Page } from "@playwright/test";
import { folderOf, pick, planned, zipOf } from "./support/bundles";
import { dropFromDisk } from "./support/files";
import { projectOf } from "./support/lists";
import { ScriptedRegistry } from "./support/registry";
import { checkScreen, controlsOf } from "./support/screen";
import { test as base, body, type Person } from "./support/stack";
import { MARKUP, watchMarkup } from "./support/untrusted";

const test = base.extend<{ registry: ScriptedRegistry }>({
  async registry({ admin }, use) {
    const registry = await new ScriptedRegistry().start();
    await setRegistry(admin, registry.url);
    await use(registry);
    await setRegistry(admin, null);
    registry.stop();
  },
});

const setRegistry = (admin: Person, skill_registry_url: string | null) =>
  admin.api.PATCH("/api/v1/team/settings", { body: { skill_registry_url } });
const documentOf = (name: string, text = "Do it.") =>
  `---\nname: ${name}\ndescription: How to ${name}\n---\n\n${text}\n`;
const skillsOf = async ({ api }: Person) => body(await api.GET("/api/v1/skills")).items;
const rows = (page: Page, list: string) => page.getByRole("list", { name: list }).getByRole("listitem");
const tab = (page: Page, name: string) => page.getByRole("tab", { name }).click();
const link = (page: Page, name: string) => page.getByRole("link", { name, exact: true });

test("a skill is found in the registry, read, installed, and updated over an edit", async ({
  page,
  me,
  registry,
}) => {
  const { field, button, answer, dialog } = controlsOf(page);
  const expectInert = watchMarkup(page);
  const project = await projectOf(me, "Billing");
  const files = {
    "SKILL.md": documentOf("invoices", `Add the tax.\n\n${MARKUP}`),
    "scripts/sum.sh": "echo 42\n",
  };
  registry.publish("invoices", { files, summary: "Writes invoices, with the right tax for each country." });
  registry.publish("weather", { summary: MARKUP });
  await page.goto("skills");
  await tab(page, "Registry");
  await expect(rows(page, "Skills in the registry")).toContainText(["1,200 downloads", MARKUP]);
  await checkScreen(page, "registry-list");
  await field("Search the registry").fill("invo");
  await expect(rows(page, "Skills in the registry")).toHaveCount(1);
  await link(page, "invoices").click();
  await expect(page.getByText("Scan found nothing")).toBeVisible();
  await expect(page.getByRole("main")).toContainText(MARKUP);
  await expect(link(page, "Its page in the registry")).toHaveAttribute(
    "href",
    `${registry.url}/ada/invoices`,
  );
  await checkScreen(page, "registry-listing");
  await expectInert();
  await field("2 files").selectOption("scripts/sum.sh");
  await expect(page.getByText("echo 42")).toBeVisible();

  await button("Install").click();
  await field("Owner").selectOption("Billing");
  await expect(planned(page, "Files")).toHaveText([/SKILL\.md.*Created/, /sum\.sh.*Created/]);
  expect(await skillsOf(me)).toEqual([]);
  await checkScreen(page, "plan-install");
  await answer("Install");
  await link(page, "invoices").click();
  await expect(page.getByText(`Version 1.0.0 of ada/invoices, from ${registry.url}`)).toBeVisible();
  await checkScreen(page, "skills-installed");
  const [{ id = "", scope = undefined } = {}] = await skillsOf(me);
  expect(scope?.id).toBe(project.id);

  const content = documentOf("invoices", "Add our tax.");
  await me.api.PATCH("/api/v1/skills/{id}", { params: { path: { id } }, body: { content } });
  registry.publish("invoices", {
    version: "1.1.0",
    files: { "SKILL.md": documentOf("invoices", "Add no tax.") },
  });
  await page.goto("skills?tab=updates");
  await expect(rows(page, "Billing")).toContainText("Edited hereVersion 1.1.0 is available");
  await checkScreen(page, "registry-updates");
  await button("Update invoices").click();
  await expect(planned(page, "Warnings")).toContainText("has been edited here");
  await expect(dialog.getByText("Deletes or loses something")).toBeVisible();
  await expect(dialog.locator("ins")).toHaveText("Add no tax.");
  await expect(button("Update")).toBeDisabled();
  await field("I have read the warnings").check();
  await checkScreen(page, "plan-update");
  await answer("Update");
  await expect(page.getByText("Everything is up to date")).toBeVisible();
});

test("an admin sets, changes and removes the registry", { tag: "@full" }, async ({
  page,
  me: _,
  newPerson,
  admin,
  registry,
}) => {
  const { field, button, answer } = controlsOf(page);
  await setRegistry(admin, null);
  for (let n = 30; n > 0; n--) registry.publish(`skill-${String(n).padStart(2, "0")}`);
  await page.goto("skills?tab=registry");
  await expect(page.getByText("Ask an admin to set one.")).toBeVisible();

  await (await newPerson("Root", "admin")).signIn(page.context());
  await page.reload();
  await button("Set a registry").click();
  await expect(field("Address")).toHaveValue("https://clawhub.ai");
  await checkScreen(page, "registry-address");
  await field("Address").fill("not an address");
  await answer("Save");
  await expect(field("Address")).toHaveAttribute("aria-invalid", "true");
  await field("Address").fill(registry.url);
  await answer("Save");
  const found = rows(page, "Skills in the registry");
  await expect(found.first()).toContainText("skill-30");
  await field("Sort").selectOption("Name");
  await expect(found.first()).toContainText("skill-01");
  await button("Show more").scrollIntoViewIfNeeded();
  await expect(found).toHaveCount(30);
  await button("Change registry").click();
  await checkScreen(page, "registry-change");
  await field("Address").clear();
  await answer("Remove registry");
  await expect(page.getByText("No skill registry is set")).toBeVisible();
  await checkScreen(page, "registry-none");
});

test("each of the registry's doubts and refusals is explained", { tag: "@full" }, async ({
  page,
  me,
  registry,
}) => {
  const { field, button, answer, dialog } = controlsOf(page);
  for (const verdict of ["malicious", "pending"] as const) registry.publish(verdict, { verdict });
  registry.publish("pdf");
  registry.publish("pdf", { owner: "bob", verdict: "suspicious" });
  await page.goto("skills/registry/malicious");
  await expect(page.getByRole("alert")).toContainText("cannot be installed");
  await expect(button("Install")).toBeHidden();
  await checkScreen(page, "registry-malicious");
  await page.goto("skills/registry/pending");
  await expect(page.getByText("Being scanned")).toBeVisible();
  await expect(button("Install")).toBeHidden();
  registry.publish("pending");
  await button("Check again").click();
  await expect(button("Install")).toBeVisible();

  await page.goto("skills/registry/pdf");
  await expect(page.getByText("There are ada/pdf, bob/pdf.")).toBeVisible();
  await checkScreen(page, "registry-ambiguous");
  await field("Its owner in the registry").fill("bob");
  await button("Show skill").click();
  await expect(page.getByText("Suspicious", { exact: true })).toBeVisible();
  registry.refusal = 429;
  await button("Install").click();
  await expect(dialog.getByRole("alert")).toContainText("Try again in 7 seconds");
  await checkScreen(page, "plan-refused");
  registry.refusal = undefined;
  await answer("Retry");
  await expect(planned(page, "Warnings")).toContainText("suspicious");
  await field("I have read the warnings").check();
  await answer("Install");
  await expect(page.getByText("is installed as pdf")).toBeVisible();
  expect((await skillsOf(me)).map(({ origin }) => origin?.owner)).toEqual(["bob"]);

  registry.stop();
  for (const path of ["skills?tab=registry", "skills?tab=updates", "skills/registry/pdf?by=ada"]) {
    await page.goto(path);
    await expect(page.getByRole("alert")).toContainText("The registry cannot be reached");
  }
  await checkScreen(page, "registry-unreachable");
});

test("skills are imported from a folder, a zip and a file, and exported", { tag: "@full" }, async ({
  page,
  me,
}) => {
  const { button, answer, dialog } = controlsOf(page);
  const folder = await folderOf("Mes compétences", {
    "deploy/SKILL.md": documentOf("deploy"),
    "deploy/scripts/run.sh": "echo run\n",
    "deploy/.git/HEAD": "ref",
    "review/SKILL.md": documentOf("review"),
    "broken/SKILL.md": "No head",
  });
  await page.goto("skills");
  await button("Import").click();
  await checkScreen(page, "skills-import");
  await pick(page, { name: "escape.zip", buffer: zipOf({ "../SKILL.md": documentOf("escape") }) });
  await expect(dialog.getByRole("alert")).toContainText("leads outside it");
  await answer("Cancel");
  await pick(page, folder);
  await expect(planned(page, "Files")).toHaveCount(3);
  await expect(planned(page, "Warnings")).toContainText("broken/ is left out");
  await answer("Cancel");
  await dropFromDisk(page, [folder], dialog.locator("div:has(> input[type=file])"));
  await expect(dialog).toContainText("Import 2 skills");
  await answer("Import");
  await expect(rows(page, "Mine")).toHaveText([/deployImported/, /reviewImported/]);

  await link(page, "deploy").click();
  await expect(page.getByText("Imported from Mes compétences.zip")).toBeVisible();
  const downloading = page.waitForEvent("download");
  await link(page, "Export as zip").click();
  const download = await downloading;
  await page.goBack();
  await button("Import").click();
  await pick(page, { name: download.suggestedFilename(), buffer: await readFile(await download.path()) });
  await expect(planned(page, "Changes")).toContainText("deploy.zip");
  await expect(planned(page, "Files")).toHaveCount(0);
  await answer("Cancel");
  await pick(page, { name: "SKILL.md", buffer: Buffer.from(documentOf("notes")) });
  await answer("Import");
  await expect(rows(page, "Mine")).toHaveCount(3);
  expect(await skillsOf(me)).toHaveLength(3);
});

test("a plan that has gone stale is shown again, and not applied", { tag: "@full" }, async ({ page, me }) => {
  const { choose, answer, dialog } = controlsOf(page);
  const { id } = body(await me.api.POST("/api/v1/skills", { body: { content: documentOf("deploy") } }));
  await page.goto(`skills/${id}`);
  await choose("Manage deploy", "Delete skill");
  await expect(planned(page, "Files")).toHaveCount(1);
  await me.api.PUT("/api/v1/skills/{id}/content", {
    params: { path: { id }, query: { path: "notes.txt" } },
    body: "",
    bodySerializer: () => "Worth keeping",
  });
  await expect(page.getByText("Changed by")).toBeAttached();
  await answer("Delete skill");
  await expect(dialog).toContainText("The plan has changed");
  await expect(planned(page, "Files")).toHaveCount(2);
  expect(await skillsOf(me)).toHaveLength(1);
  await checkScreen(page, "plan-stale");
  await answer("Delete skill");
  await expect(page.getByText("No skills yet")).toBeVisible();
});
