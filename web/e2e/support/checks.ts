import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect, type Page } from "@playwright/test";
import type Axe from "axe-core";

declare const axe: typeof Axe;

const AXE_SOURCE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
/** The themes differ in colour alone, so the rules about structure are run in one of them. */
const COLOUR_RULES = ["color-contrast", "link-in-text-block"];

/** Colours and positions are only final once what fades or slides has arrived. Spinners never do. */
export function finishAnimations(page: Page) {
  return page.evaluate(() => {
    for (const each of document.getAnimations()) {
      if (each.effect?.getComputedTiming().endTime !== Infinity) each.finish();
    }
  });
}

/** Runs in the page, and hands back only what failed: a whole report costs more to copy than to make. */
async function violationsOf(runOnly: string[] | undefined) {
  // Sandboxed frames hold users' documents, not ours.
  const { violations } = await axe.run({
    ...(runOnly && { runOnly }),
    iframes: false,
    resultTypes: ["violations"],
    selectors: false,
  });
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 200)}`));
}

/** Runs axe on the page as it is now, in both themes, and leaves it in the light one. */
export async function expectAccessible(page: Page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(`${AXE_SOURCE};undefined`);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await finishAnimations(page);
    const found = await page.evaluate(violationsOf, colorScheme === "dark" ? COLOUR_RULES : undefined);
    expect(found, `axe, ${colorScheme}`).toEqual([]);
  }
}

/** Only code, tables, formulas and diagrams may scroll sideways, each in a box narrower than the screen. */
export async function expectNoSidewaysScroll(page: Page) {
  await finishAnimations(page);
  const tooWide = await page.evaluate(() =>
    [...document.querySelectorAll("html, #root > *, main, main > *, dialog")]
      .filter(
        (box) => box.scrollWidth > box.clientWidth || box.getBoundingClientRect().right > window.innerWidth,
      )
      .map((box) => box.outerHTML.slice(0, 120)),
  );
  expect(tooWide).toEqual([]);
}
