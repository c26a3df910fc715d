import { expect, type Page } from "@playwright/test";
import { test } from "../support/gallery";
import { checkScreen } from "../support/screen";

const fence = (label: string, source: string) => `\`\`\`${label}\n${source}\n\`\`\``;
const leaks = (requests: string[]) => requests.filter((path) => path.includes("leak"));
const artifact = (page: Page) => page.getByRole("dialog").frameLocator("iframe").frameLocator("iframe");

async function write(page: Page, ...blocks: string[]) {
  await page.goto("playground");
  await page.getByLabel("Markdown").fill(blocks.join("\n\n"));
}

test("code, formulas and diagrams are drawn", async ({ page }) => {
  await page.goto("markdown");
  await expect(page.locator(".hljs-keyword").first()).toHaveText("def");
  await expect(page.locator("math")).toHaveCount(2);
  const diagram = page.getByRole("img", { name: "Diagram" });
  await expect
    .poll(() => diagram.evaluate((image: HTMLImageElement) => image.naturalWidth))
    .toBeGreaterThan(300);
  await checkScreen(page, "gallery-markdown");
});

test("charts have no light patches in the dark theme", { tag: "@full" }, async ({ page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await write(
    page,
    fence("mermaid", "gantt\n excludes weekends\n section A\n Plan :done, 2024-01-01, 20d"),
    fence("mermaid", "xychart-beta\n x-axis [a, b]\n y-axis 0 --> 3\n bar [2, 3]"),
  );
  const charts = page.getByRole("img", { name: "Diagram" });
  await expect(charts).toHaveCount(2);
  for (const chart of await charts.all()) {
    const lightShare = await chart.evaluate(async (image: HTMLImageElement) => {
      await image.decode();
      const canvas = new OffscreenCanvas(200, 200).getContext("2d") as OffscreenCanvasRenderingContext2D;
      canvas.drawImage(image, 0, 0, 200, 200);
      const pixels = new Uint32Array(canvas.getImageData(0, 0, 200, 200).data.buffer);
      // Its top two bits are set in each of red, green, blue and alpha.
      return pixels.filter((pixel) => (~pixel & 0xc0c0c0c0) === 0).length / pixels.length;
    });
    expect(lightShare).toBeLessThan(0.03);
  }
});

test("a broken diagram or formula shows its source", { tag: "@full" }, async ({ page }) => {
  await write(page, fence("mermaid", "flowchart LR\n A -->"), "$\\frac{1$");
  await expect(page.getByText("This diagram could not be drawn")).toBeVisible();
  await expect(page.locator("code")).toHaveText(["flowchart LR\n A -->", "\\frac{1"]);
});

test("long words and formulas do not widen the page", { tag: "@phone" }, async ({ page }) => {
  await write(page, "a".repeat(400), `\`${"b".repeat(400)}\``, `$\\text{${"c".repeat(400)}}$`);
  await expect(page.locator("math")).toHaveCount(1);
  await checkScreen(page, "gallery-long-words");
});

test("hostile Markdown runs nothing and fetches nothing", async ({ page, gallery }) => {
  const leak = `${gallery.url}leak`;
  const script = `fetch('${leak}')`;
  await write(
    page,
    `![a](${leak}) ![b](leak) <img src="${leak}" onerror="${script}">`,
    `$\\includegraphics{${leak}} \\href{javascript:${script}}{x}$`,
    fence("html", `</code></pre><img src="${leak}"><script>${script}</script>`),
    fence("mermaid", `flowchart LR\n A@{ img: "${leak}" }`),
    fence(
      "mermaid",
      `flowchart LR\n A["<img src='${leak}' onerror=${script}>"]\n click A "javascript:${script}"`,
    ),
  );
  await expect(
    page.getByRole("img", { name: "Diagram" }).or(page.getByText("could not be drawn")),
  ).toHaveCount(2);
  await expect(
    page.locator("main :is(script, [onerror], [href^=javascript], img:not([src^=data]))"),
  ).toHaveCount(0);
  expect(leaks(gallery.requests)).toEqual([]);
});

test("an artifact runs, but reaches neither the app nor the network", async ({ page, gallery }) => {
  const leak = `${gallery.url}leak`;
  const html = `<img src="${leak}"><link rel="stylesheet" href="${leak}"><script src="${leak}"></script>
    <p></p><a href="${leak}">Leave</a>
    <script>
      const tries = [() => top.document.title, () => localStorage.length, () => document.cookie, () => fetch("${leak}")];
      Promise.allSettled(tries.map(async (each) => each())).then((results) => {
        document.querySelector("p").textContent = results.map(({ status }) => status).join(" ");
      });
    </script>`;
  await write(page, fence("html", html));
  await page.getByRole("button", { name: "Preview" }).click();
  await expect(artifact(page).locator("p")).toHaveText("rejected rejected rejected rejected");
  await checkScreen(page, "gallery-artifact");

  const refusal = page.waitForEvent("console", (message) => message.text().includes("frame-src"));
  await artifact(page).getByText("Leave").click();
  await refusal;
  expect(leaks(gallery.requests)).toEqual([]);
});

test("an SVG is previewed", { tag: "@full" }, async ({ page }) => {
  await write(page, fence("svg", '<svg viewBox="0 0 10 10"><circle cx="5" cy="5" r="5"/></svg>'));
  await page.getByRole("button", { name: "Preview" }).click();
  await expect(artifact(page).locator("circle")).toBeInViewport({ ratio: 0.9 });
});
