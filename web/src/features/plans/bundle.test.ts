import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { bundleOf } from "./bundle";

const picked = (...paths: string[]) => paths.map((path) => ({ path, file: new File(["text"], path) }));

test("a lone file goes as it is, under a name that the server knows", async () => {
  const { name, content } = await bundleOf(picked("badges.yml"));
  expect([name, await content.text()]).toEqual(["badges.yaml", "text"]);
});

test("a folder is zipped without its litter", async () => {
  const litter = ["pdf/.git/HEAD", "pdf/._SKILL.md", "pdf/a/node_modules/b.js", "pdf/.DS_Store"];
  const { name, content } = await bundleOf(picked(...litter, "pdf/SKILL.md", "pdf/.gitignore"));
  expect(name).toBe("pdf.zip");
  const files = unzipSync(new Uint8Array(await content.arrayBuffer()));
  expect(Object.keys(files)).toEqual(["pdf/SKILL.md", "pdf/.gitignore"]);
});

test("what is empty or has too many files is refused", async () => {
  await expect(bundleOf([{ path: "folder" }])).rejects.toThrow("nothing in it");
  await expect(bundleOf([{ path: "a.yaml", file: new File([], "a.yaml") }])).rejects.toThrow("nothing in it");
  const many = picked(...Array.from({ length: 5001 }, (_, n) => `a/${n}`));
  await expect(bundleOf(many)).rejects.toThrow("5,000 files");
});
