import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type Page, test } from "@playwright/test";
import { strToU8, zipSync } from "fflate";

/** Texts by path. */
export type Files = Record<string, string>;

export const zipOf = (files: Files) =>
  Buffer.from(
    zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, strToU8(text)]))),
  );

export async function folderOf(name: string, files: Files): Promise<string> {
  const folder = test.info().outputPath(name);
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text);
  }
  return folder;
}

/** Answers the open dialog with a folder's path, or with a file. */
export async function pick(page: Page, what: string | { name: string; buffer: Buffer }) {
  const isFolder = typeof what === "string";
  const chooser = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: isFolder ? "Choose a folder" : "Choose a file" }).click();
  await (await chooser).setFiles(isFolder ? what : { ...what, mimeType: "application/octet-stream" });
}

/** The lines of one part of the plan that is shown. */
export const planned = (page: Page, part: "Warnings" | "Changes" | "Settings" | "Files") =>
  page.getByRole("dialog").getByRole("list", { name: part }).getByRole("listitem");
