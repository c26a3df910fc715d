import AxeBuilder from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

/** Colours and positions are only final once what fades or slides has arrived. Spinners never do. */
async function settle(page: Page) {
  await page.waitForFunction(() =>
    document
      .getAnimations()
      .every((each) => each.effect?.getComputedTiming().endTime === Infinity || each.playState !== "running"),
  );
}

/** Runs axe on the page as it is now, in both themes. Sandboxed frames hold users' documents, not ours. */
export async function expectAccessible(page: Page) {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    await settle(page);
    const axe = new AxeBuilder({ page }).setLegacyMode().options({ iframes: false });
    // The themes differ in colour alone, so the rules about structure are run once.
    if (colorScheme === "dark") axe.withRules(["color-contrast", "link-in-text-block"]);
    const { violations } = await axe.analyze();
    const found = violations.flatMap(({ id, nodes }) =>
      nodes.map(({ html }) => `${id}: ${html.slice(0, 200)}`),
    );
    expect(found, `axe, ${colorScheme}`).toEqual([]);
  }
}

/** Only code, tables, formulas and diagrams may scroll sideways, each in a box narrower than the screen. */
export async function expectNoSidewaysScroll(page: Page) {
  await settle(page);
  const tooWide = await page.evaluate(() =>
    [...document.querySelectorAll("html, #root > *, main, main > *, dialog")]
      .filter(
        (box) => box.scrollWidth > box.clientWidth || box.getBoundingClientRect().right > window.innerWidth,
      )
      .map((box) => box.outerHTML.slice(0, 120)),
  );
  expect(tooWide).toEqual([]);
}
