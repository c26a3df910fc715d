// Draws the PNG icons in public/ from icon.svg. Run `node tooling/drawIcons.js` after changing it.
import { readFile } from "node:fs/promises";
import { chromium } from "@playwright/test";

const rounded = await readFile("public/icon.svg", "utf8");
// Launchers cut their own shape out of this one, so its colour fills the square and its mark is smaller.
const maskable = rounded
  .replace('viewBox="0 0 32 32"', 'viewBox="-3 -3 38 38"')
  .replace('width="32" height="32" rx="7.5"', 'x="-3" y="-3" width="38" height="38"');

const browser = await chromium.launch({
  executablePath: process.env.STOA_TEST_CHROMIUM ?? "/usr/bin/chromium",
});
for (const [name, size, svg] of [
  ["icon-192", 192, rounded],
  ["icon-512", 512, rounded],
  ["icon-maskable", 512, maskable],
]) {
  const page = await browser.newPage({ viewport: { width: size, height: size } });
  await page.setContent(`<body style="margin: 0; display: grid">${svg}`);
  await page.screenshot({ path: `public/${name}.png`, omitBackground: true });
}
await browser.close();
