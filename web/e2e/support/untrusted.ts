import { expect, type Page } from "@playwright/test";

/** Markup that would leave a mark and make a request, to the test's own server, if it were ever taken as such. */
export const MARKUP = "<img src=/fetched-by-markup onerror=localStorage.ran=1>";

/** Call what it returns once the page has shown `MARKUP`. */
export function watchMarkup(page: Page) {
  const fetched: string[] = [];
  page.on("request", (request) => {
    if (new URL(request.url()).pathname === "/fetched-by-markup") fetched.push(request.url());
  });
  return async () => {
    await expect(page.getByRole("main").locator("script, [onerror], a[href^=javascript]")).toHaveCount(0);
    expect(await page.evaluate(() => localStorage.getItem("ran"))).toBeNull();
    expect(fetched).toEqual([]);
  };
}
