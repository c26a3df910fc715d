import { gzipSync } from "node:zlib";
import { expect } from "@playwright/test";
import { test } from "../support/gallery";
import { checkScreen } from "../support/screen";

test.use({ serviceWorkers: "allow" });

const PAGES = {
  "./": "Buttons and overlays",
  markdown: "Tax is now a rate",
  "markdown?panel=files": "No files yet",
  code: "Windows line endings",
  settings: "People",
  "settings/general": "Preferences",
  "settings/people": "Ben Eriksen",
  bare: "A bare page",
  "no/such/page": "There is nothing here",
};

for (const [path, text] of Object.entries(PAGES)) {
  test(`${path} is accessible and fits the screen`, { tag: "@full" }, async ({ page }) => {
    await page.goto(path);
    await expect(page.getByText(text)).toBeVisible();
    await checkScreen(page, `gallery-page-${path.replace(/\W/g, "-")}`);
  });
}

test("the shell and Markdown leave the screens 40 kB of the first load", async ({ page }) => {
  const sizes: Promise<number>[] = [];
  page.on("response", (response) => sizes.push(response.body().then((body) => gzipSync(body).length)));
  await page.goto("playground");
  await expect(page.getByLabel("Markdown")).toBeVisible();
  expect((await Promise.all(sizes)).reduce((sum, size) => sum + size)).toBeLessThan(160_000);
  expect(sizes.length).toBeLessThanOrEqual(10);
});

test("a screen without Markdown does not load it", { tag: "@full" }, async ({ page }) => {
  const urls: string[] = [];
  page.on("request", (request) => urls.push(request.url()));
  await page.goto("bare");
  await expect(page.getByLabel("Email")).toBeVisible();
  expect(urls.filter((url) => url.includes("markdown"))).toEqual([]);
});

test("links stay under the sub-path, name the tab, and go back", async ({ page, gallery }) => {
  await page.goto("./");
  await page.getByRole("link", { name: "Code" }).click();
  await expect(page).toHaveURL(`${gallery.url}code`);
  await expect(page).toHaveTitle("Code · Stoa");
  await page.goBack();
  await expect(page).toHaveTitle("Controls · Stoa");
});

test("a chosen theme holds before the app has loaded", { tag: "@full" }, async ({ page, context }) => {
  await page.goto("settings/general");
  await page.getByRole("radio", { name: "Dark" }).check();
  await page.evaluate(async () => (await navigator.serviceWorker.ready).unregister());
  await page.close();
  const next = await context.newPage();
  await next.route("**/assets/*.js", (route) => route.abort());
  await next.goto("./");
  await expect(next.locator("html")).toHaveCSS("background-color", "rgb(21, 21, 20)");
  await expect(next.locator("#root")).toBeEmpty();
});

test("the footer stays above a keyboard that covers the page", { tag: "@phone" }, async ({ page }) => {
  await page.goto("playground");
  const field = page.getByLabel("Markdown");
  await field.focus();
  await page.evaluate(() => {
    Object.defineProperties(visualViewport, { height: { value: 300 }, offsetTop: { value: 40 } });
    visualViewport?.dispatchEvent(new Event("resize"));
  });
  const bottom = await field.evaluate((element) => element.getBoundingClientRect().bottom);
  expect(bottom).toBeGreaterThan(300);
  expect(bottom).toBeLessThanOrEqual(340);
});

test("the app starts offline, and keeps no answer of the API", async ({ page, context }) => {
  await page.goto("./");
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  await page.reload();
  await expect(page).toHaveTitle("Controls · Stoa");
  const askApi = () => page.evaluate(() => fetch("api/v1/me").then(({ status }) => status, String));
  expect(await askApi()).toBe(200);

  await context.setOffline(true);
  await page.reload();
  await expect(page).toHaveTitle("Controls · Stoa");
  await expect(page.locator("html")).toHaveCSS("background-color", "rgb(250, 249, 247)");
  expect(await askApi()).toContain("Failed to fetch");
});

test.describe("without the service worker", () => {
  test.use({ serviceWorkers: "block" });

  test("a screen that fails to load leaves the navigation working", { tag: "@full" }, async ({ page }) => {
    await page.route("**/CodePage-*.js", (route) => route.abort());
    await page.goto("code");
    await expect(page.getByRole("alert")).toContainText("This page could not be shown.");
    await page.getByRole("link", { name: "Controls" }).click();
    await expect(page).toHaveTitle("Controls · Stoa");
  });
});

test("the side panel keeps the width it was given", { tag: "@full" }, async ({ page, isMobile }) => {
  test.skip(isMobile, "On a phone it fills the screen.");
  await page.goto("markdown?panel=files");
  await page.getByRole("separator", { name: "Panel width" }).press("ArrowLeft");
  await page.reload();
  await expect(page.getByRole("complementary", { name: "Files" })).toHaveCSS("width", "444px");
});
