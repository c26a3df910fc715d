import { mkdir, readFile, writeFile } from "node:fs/promises";
import { expect, type Page } from "@playwright/test";
import { rewrite } from "./support/editor";
import { dropFromDisk, workspaceOf } from "./support/files";
import { checkScreen, controlsOf } from "./support/screen";
import { body, test } from "./support/stack";

const rowIn = (page: Page) => (name: string) =>
  page.getByRole("tree", { name: "Contents" }).getByRole("treeitem", { name, exact: true });

test("files are made, browsed, renamed, moved, downloaded and deleted", async ({ page, me }) => {
  const { field, button, answer, choose, dialog } = controlsOf(page);
  const row = rowIn(page);
  const path = page.getByRole("navigation", { name: "Path" });
  const workspace = await workspaceOf(me);
  await page.goto("files");
  await expect(page.getByText("No files yet")).toBeVisible();
  await checkScreen(page, "files-empty");

  await choose("Folder actions", "New folder");
  await field("Name").fill("a/b");
  await answer("Create");
  await expect(dialog.getByRole("alert")).toContainText("slash");
  await field("Name").fill("reports");
  await answer("Create");
  await button("New file").click();
  await field("Name").fill("50% #1?.txt");
  await answer("Create");
  await rewrite(page.getByRole("textbox", { name: "Contents of 50% #1?.txt" }), "First draft");
  await choose("File actions", "Rename");
  await field("Name").fill("plan %2F.txt");
  await answer("Rename");
  await expect(dialog).toBeHidden();
  await button("Save").click();
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  expect(await workspace.read("reports/plan %2F.txt")).toBe("First draft");
  await page.reload();
  await expect(page.getByRole("textbox", { name: /Contents/ })).toHaveText("First draft");

  await path.getByRole("button", { name: "All files" }).click();
  await workspace.write("archive/2024/old.txt", "Old");
  await workspace.write("README.md", "# Hello");
  await expect(row("README.md")).toBeVisible();
  await row("archive").press("ArrowRight");
  await expect(row("2024")).toBeVisible();
  for (const key of ["ArrowRight", "ArrowDown", "ArrowRight"]) await page.keyboard.press(key);
  await expect(row("plan %2F.txt")).toBeVisible();
  await page.keyboard.press("ArrowDown");
  await expect(row("plan %2F.txt")).toBeFocused();
  await checkScreen(page, "files-tree");

  await choose("Actions for plan %2F.txt", "Move");
  await dialog.getByRole("treeitem", { name: "archive" }).click();
  await dialog.getByRole("treeitem", { name: "2024" }).click();
  await checkScreen(page, "files-move");
  await answer("Move");
  await expect(dialog).toBeHidden();
  await row("2024").press("Enter");
  await expect(path.getByRole("listitem")).toHaveText(["All files", "archive", "2024"]);

  const downloadOf = async (menu: string, item: string) => {
    const [download] = await Promise.all([page.waitForEvent("download"), choose(menu, item)]);
    return [download.suggestedFilename(), await readFile(await download.path(), "latin1")];
  };
  expect(await downloadOf("Actions for old.txt", "Download")).toEqual(["old.txt", "Old"]);
  expect(await downloadOf("Folder actions", "Download as zip")).toEqual([
    "2024.zip",
    expect.stringContaining("plan %2F.txt"),
  ]);

  await choose("Folder actions", "Delete");
  await answer("Delete folder");
  await expect(page.getByText("This folder is empty")).toBeVisible();
  await page.goto("files/archive/2024/old.txt");
  await expect(page.getByText("It may have been moved or deleted.")).toBeVisible();

  for (let number = 100; number < 305; number += 1) await workspace.write(`logs/${number}.log`, "x");
  await page.goto("files/logs");
  await row("Show more").click();
  await expect(row("304.log")).toBeAttached();
});

test(
  "uploads show progress, take folders and ask before replacing",
  { tag: "@full" },
  async ({ page, me }, { outputDir }) => {
    const { answer, choose, dialog, button } = controlsOf(page);
    const row = rowIn(page);
    const workspace = await workspaceOf(me);
    const pick = async (contents: Record<string, string>) => {
      const [chooser] = await Promise.all([page.waitForEvent("filechooser"), choose("Upload", "Files")]);
      const files = Object.entries(contents).map(([name, text]) => ({
        name,
        mimeType: "text/plain",
        buffer: Buffer.from(text),
      }));
      await chooser.setFiles(files);
    };
    await workspace.write("notes.txt", "Theirs");
    await page.goto("files");
    await pick({ "notes.txt": "Mine", "new.txt": "New" });
    await expect(dialog).toContainText("Replace notes.txt?");
    await checkScreen(page, "files-replace");
    await answer("Skip");
    await expect(row("new.txt")).toBeVisible();
    expect(await workspace.read("notes.txt")).toBe("Theirs");

    const held = new Promise<() => void>((hold) =>
      page.route(/content\?path=notes/, (route) => hold(() => route.abort()), { times: 1 }),
    );
    await pick({ "notes.txt": "Mine" });
    await answer("Replace");
    const breakOff = await held;
    await expect(page.getByRole("progressbar", { name: "Upload" })).toBeVisible();
    await checkScreen(page, "files-uploading");
    breakOff();
    await expect(page.getByRole("alert")).toContainText("notes.txt: The server could not be reached");
    await button("Retry").click();
    await answer("Replace");
    await expect.poll(() => workspace.read("notes.txt")).toBe("Mine");

    for (const folder of ["css", "empty"]) await mkdir(`${outputDir}/site/${folder}`, { recursive: true });
    await writeFile(`${outputDir}/site/css/main.css`, "body {}");
    await writeFile(`${outputDir}/site/index.html`, "<p>Hi");
    await dropFromDisk(page, [`${outputDir}/site`]);
    await expect(page.getByText("Uploaded 2 files")).toBeVisible();
    expect(await workspace.read("site/css/main.css")).toBe("body {}");
    await row("site").click();
    await expect(row("empty")).toBeVisible();

    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), choose("Upload", "A folder")]);
    await chooser.setFiles(`${outputDir}/site/css`);
    await expect(dialog).toContainText("Replace main.css?");
  },
);

test("a viewer sees a project's files change, and cannot change them", { tag: "@full" }, async ({
  page,
  me,
  newPerson,
  model,
}) => {
  const { button } = controlsOf(page);
  const row = rowIn(page);
  const ben = await newPerson("Ben");
  const project = body(await ben.api.POST("/api/v1/projects", { body: { name: "Billing" } }));
  const member = { params: { path: { id: project.id, user_id: me.id } }, body: { role: "viewer" as const } };
  await ben.api.PUT("/api/v1/projects/{id}/members/{user_id}", member);
  const chat = await ben.chat(undefined, { project_id: project.id });
  const workspace = await workspaceOf(ben, project.id);
  await workspace.write("tax.py", "rate = 0.2\n");

  await page.goto("files");
  await page.getByRole("button", { name: /^Workspace:/ }).click();
  await page.getByRole("group", { name: "Billing" }).getByRole("option").click();
  await expect(row("tax.py")).toBeVisible();
  await expect(button("Upload")).toBeHidden();
  await button("Actions for tax.py").click();
  await expect(page.getByRole("menuitem")).toHaveText(["Download"]);
  await page.keyboard.press("Escape");

  model.on("Write it down", { calls: [["write_file", { path: "by-agent.txt", content: "Done" }]] });
  await ben.chat("Write it down", { project_id: project.id });
  await expect(row("by-agent.txt")).toBeVisible();

  await page.goto(`t/${chat.id}?panel=files`);
  await row("tax.py").click();
  const text = page.getByRole("textbox", { name: "Contents of tax.py" });
  await expect(text).toHaveAttribute("aria-readonly", "true");
  await expect(button("Save")).toBeHidden();
  await workspace.write("tax.py", "rate = 0.25\n");
  await expect(text).toContainText("0.25");
  await checkScreen(page, "files-panel");
});
