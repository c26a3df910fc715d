import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect } from "@playwright/test";
import { checkScreen } from "../support/screen";
import { test } from "../support/stack";
import { button, conversation, expectIdle, say } from "./support";

test("hostile text, artifacts and file names run no script in the app and fetch nothing", async ({
  page,
  context,
  me,
  model,
}) => {
  const fetched: string[] = [];
  const listener = createServer((request, response) => response.end(void fetched.push(request.url ?? "")));
  await once(listener.listen(0, "127.0.0.1").unref(), "listening");
  const outside = `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;
  const mark = "try{top.localStorage.ran=1}catch{}";
  const tag = `<img src=${outside}/tag onerror=${mark}>`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" onload="${mark}"><image href="${outside}/svg"/><text y="20">Drawn</text></svg>`;
  const html = `<p id=out></p>${tag}<script>
    fetch("${outside}/script").catch(() => {});
    try { top.localStorage.ran = 1; } catch { out.textContent = "Kept apart"; }
  </script>`;
  const fence = (language: string, source: string) => `\`\`\`${language}\n${source}\n\`\`\``;
  const text = [
    `${tag} <script>${mark}</script> [link](javascript:${mark}) ![remote](${outside}/picture) ![up](../../me)`,
    fence("mermaid", `graph LR\nA["${tag}"] --> B`),
    fence("svg", svg),
    fence("html", html),
  ].join("\n\n");
  model.title = tag;
  model.on("Show", { reasoning: tag, calls: [["terminal", { command: `echo "${tag}"; false` }]] }, { text });

  const { id } = await me.chat();
  await page.goto(`t/${id}`);
  const name = "<img src=x onerror=alert(1)>.svg";
  await page.locator("main input[type=file]").setInputFiles([
    { name, mimeType: "image/svg+xml", buffer: Buffer.from(svg) },
    { name: `${"long".repeat(40)}.html`, mimeType: "text/html", buffer: Buffer.from(html) },
  ]);
  await expect(page.getByRole("list", { name: "Attachments" })).toContainText(name);
  await say(page, `Show ${tag}`);
  await expectIdle(page, 1);
  await expect(conversation(page).getByRole("article")).toContainText(tag);
  await expect(conversation(page).getByText(`<script>${mark}</script>`)).toBeVisible();
  await expect(
    conversation(page).locator(
      "script, iframe, a[href^=javascript], img:not([src^='data:'], [src^='blob:'])",
    ),
  ).toHaveCount(0);
  await checkScreen(page, "chat-hostile");

  for (const [index, shown] of ["Drawn", "Kept apart"].entries()) {
    await button(page, "Preview").nth(index).click();
    await expect(
      page.getByRole("dialog").frameLocator("iframe").frameLocator("iframe").getByText(shown),
    ).toBeVisible();
    if (index === 0) await checkScreen(page, "chat-artifact");
    await page.getByRole("dialog").getByRole("button", { name: "Close" }).click();
  }

  // An attachment is saved, and is inert even at its own address.
  const link = conversation(page).getByRole("link", { name: /onerror.*\.svg/ });
  const [download] = await Promise.all([page.waitForEvent("download"), link.click()]);
  const direct = await context.newPage();
  await direct.goto(download.url().replace("?download=true", ""));
  await expect(direct.getByText("Drawn")).toBeVisible();

  expect(await page.evaluate(() => localStorage.getItem("ran"))).toBeNull();
  expect(fetched).toEqual([]);
  listener.close();
});
