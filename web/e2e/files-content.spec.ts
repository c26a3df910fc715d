import { readFile } from "node:fs/promises";
import { expect, type Locator } from "@playwright/test";
import { workspaceOf } from "./support/files";
import { checkScreen, controlsOf } from "./support/screen";
import { test } from "./support/stack";

const PDF = `%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R
  /Resources <</Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>>>>>>>> endobj
4 0 obj <</Length 49>> stream
BT /F 32 Tf 72 740 Td (Quarterly report) Tj ET
endstream endobj
trailer <</Root 1 0 R>>`;

test("the editor keeps a file's form, unsaved work and both sides of a conflict", { tag: "@full" }, async ({
  page,
  me,
}) => {
  const { button, answer, dialog } = controlsOf(page);
  const workspace = await workspaceOf(me);
  const editor = page.getByRole("textbox", { name: /^Contents of/ });
  const append = async (text: string) => {
    await editor.press("ControlOrMeta+End");
    await page.keyboard.type(text);
  };
  const expectSaved = async (text: string) => {
    await expect(page.getByText("Saved", { exact: true })).toBeVisible();
    expect(await workspace.read("list.txt")).toBe(text);
  };
  await workspace.write("list.txt", "\ufeffone\r\ntwo");
  await page.goto("files/list.txt");
  await append("\nthree");
  await button("All files").click();
  await expect(page.getByText("list.txt has unsaved changes.")).toBeVisible();
  await button("Open").click();
  await expect(editor).toContainText("three");
  const [warning] = await Promise.all([
    page.waitForEvent("dialog").then((asked) => asked.accept().then(() => asked.type())),
    page.reload(),
  ]);
  expect(warning).toBe("beforeunload");
  await editor.press("ControlOrMeta+s");
  await expectSaved("\ufeffone\r\ntwo\r\nthree");

  await append(" and mine");
  await workspace.write("list.txt", "one\ntwo\nthree and theirs");
  await expect(page.getByText("This file has changed since you began editing.")).toBeVisible();
  await checkScreen(page, "files-editor");
  await button("Save").click();
  await expect(dialog.locator("del")).toHaveText("three and theirs");
  await expect(dialog.locator("ins")).toHaveText("three and mine");
  await expect(dialog.getByText("From their version to yours", { exact: true })).toBeVisible();
  await checkScreen(page, "files-conflict");
  await answer("Keep mine");
  await expectSaved("\ufeffone\r\ntwo\r\nthree and mine");

  await append(" again");
  await workspace.write("list.txt", "Only theirs");
  await button("Review").click();
  await answer("Take theirs");
  await expect(editor).toHaveText("Only theirs");

  await append(", rescued");
  await workspace.remove("list.txt");
  await button("Save").click();
  await expect(dialog).toContainText("list.txt has gone");
  await answer("Keep mine");
  await expectSaved("Only theirs, rescued");

  await workspace.write("list.txt", Buffer.from("café", "latin1"));
  await expect(page.getByText("It is not in UTF-8")).toBeVisible();
  await expect(editor).toHaveAttribute("aria-readonly", "true");
  await expect(button("Save")).toBeHidden();
});

test("Markdown, pictures and PDF are shown, and the rest is offered as a download", { tag: "@full" }, async ({
  page,
  me,
}) => {
  const workspace = await workspaceOf(me);
  const refusals: string[] = [];
  page.on("console", (line) => /Content Security Policy/.test(line.text()) && refusals.push(line.text()));
  await workspace.write(
    "docs/guide.md",
    "# Guide\n\nRead [the report](../report.pdf) first.\n\n![Logo](img/logo.png)",
  );
  await workspace.write("docs/img/logo.png", await readFile("public/icon-192.png"));
  await workspace.write("report.pdf", PDF);
  await workspace.write("broken.pdf", "Not a PDF");
  await workspace.write("program", Buffer.of(0x7f, 0x45, 0, 0));
  await workspace.write("huge.log", "line\n".repeat(1_000_000));

  await page.goto("files/docs/guide.md");
  await expect(page.getByRole("img", { name: "Logo" })).toHaveJSProperty("naturalWidth", 192);
  await page.getByRole("radio", { name: "Edit" }).check();
  await page.getByRole("textbox", { name: "Contents of guide.md" }).pressSequentially("#");
  await page.getByRole("radio", { name: "Preview" }).check();
  await checkScreen(page, "files-markdown");
  await page.getByRole("button", { name: "Discard" }).click();
  await page.getByRole("link", { name: "the report" }).click();
  await expect(page.getByRole("group", { name: "Page 1 of 1" })).toHaveText("Quarterly report", {
    timeout: 20_000,
  });
  const widthOf = async (part: Locator) => (await part.boundingBox())?.width ?? 0;
  const sheet = await widthOf(page.getByRole("group", { name: "Page 1 of 1" }));
  // The words take 222 of the page's 595 points, and the text to select must lie over them.
  await expect
    .poll(async () => (await widthOf(page.getByText("Quarterly report"))) / sheet)
    .toBeCloseTo(222 / 595, 1);
  await checkScreen(page, "files-pdf");
  await page.goto("files/docs/img/logo.png");
  await expect(page.getByRole("img", { name: "logo.png" })).toHaveJSProperty("naturalWidth", 192);
  await checkScreen(page, "files-image");

  for (const name of ["broken.pdf", "program", "huge.log"]) {
    await page.goto(`files/${name}`);
    await expect(page.getByRole("link", { name: "Download" })).toHaveAttribute("href", /download=true/);
  }
  await expect(page.getByText("This file is too large to show")).toBeVisible();
  await checkScreen(page, "files-too-large");
  expect(refusals).toEqual([]);
});

test("hostile names, SVG, HTML and Markdown run nothing in the app and fetch nothing", async ({
  page,
  me,
  server,
}) => {
  const workspace = await workspaceOf(me);
  const lure = `${server.url}lure`;
  const fetched: string[] = [];
  page.on("response", (response) => response.url().endsWith("/lure") && fetched.push(response.url()));
  const script = `try { top.document.title = "taken" } catch {}; fetch("${lure}").catch(() => {})`;
  const name = `<img src=lure onerror="document.title='taken'">${"long".repeat(30)}.md`;
  await workspace.write(name, `<script>${script}</script>\n\n![Remote](${lure})`);
  await workspace.write("photo\u202egnp.exe", "x");
  await workspace.write(
    "art.svg",
    `<svg xmlns="http://www.w3.org/2000/svg" width="200" height="200"><script>${script}</script>
     <image href="${lure}"/><circle cx="100" cy="100" r="90" fill="teal"/></svg>`,
  );
  await workspace.write(
    "page.html",
    `<h1>Waiting</h1><img src="${lure}"><script>${script}.then(() => document.querySelector("h1").textContent = "Origin " + origin)</script>`,
  );
  const framed = page.frameLocator("iframe").frameLocator("iframe");

  await page.goto("files");
  const contents = page.getByRole("tree", { name: "Contents" });
  await expect(contents).toContainText("photo\ufffdgnp.exe");
  await contents.getByRole("treeitem", { name }).click();
  await expect(page.getByText("<script>")).toBeVisible();
  await checkScreen(page, "files-hostile-name");
  await expect(page).not.toHaveTitle(/taken/);

  await page.goto("files/art.svg");
  await expect(framed.locator("img")).toHaveJSProperty("naturalWidth", 200);
  await checkScreen(page, "files-svg");
  await expect(page).not.toHaveTitle(/taken/);

  await page.goto("files/page.html");
  await expect(page.getByRole("textbox", { name: "Contents of page.html" })).toBeVisible();
  await expect(page.locator("iframe")).toHaveCount(0);
  await page.getByRole("radio", { name: "Preview" }).check();
  await expect(framed.getByRole("heading")).toHaveText("Origin null");
  await expect(page).not.toHaveTitle(/taken/);
  expect(fetched).toEqual([]);
});
