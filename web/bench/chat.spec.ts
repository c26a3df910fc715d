import { writeFile } from "node:fs/promises";
import { expect, type Page } from "@playwright/test";
import { button, conversation, field, say } from "../e2e/chat/support";
import { body, test } from "../e2e/support/stack";

const MESSAGES = 2000;
const SLOWDOWN = 4;
const OPENINGS = 5;

const answer = (number: number) =>
  `Answer ${number} has **bold** and \`code\`, in a sentence that is long enough to wrap on a narrow screen.\n\n- one\n- two\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n\`\`\`js\nconst n = ${number};\n\`\`\`\n\n`;

/** The page's clock, once a frame with this text has been drawn. */
async function drawnAt(page: Page, text: string): Promise<number> {
  await page.waitForFunction((text) => document.querySelector("main")?.textContent?.includes(text), text);
  return page.evaluate(
    () => new Promise<number>((done) => requestAnimationFrame(() => done(performance.now()))),
  );
}

async function median(measure: () => Promise<number>): Promise<number | undefined> {
  const times = [];
  for (let n = 0; n < OPENINGS; n++) times.push(await measure());
  return times.sort((a, b) => a - b)[Math.floor(OPENINGS / 2)];
}

test("a long chat on a slow processor", async ({ page, me, model }) => {
  const messages = Array.from({ length: MESSAGES }, (_, index) =>
    index % 2
      ? { role: "assistant" as const, text: answer(index + 1) }
      : { role: "user" as const, text: `Question ${index + 1}.` },
  );
  const { id } = body(await me.api.POST("/api/v1/sessions/import", { body: { title: "Long", messages } }));
  const last = `Answer ${MESSAGES} `;
  await page.goto(`t/${id}`);
  await drawnAt(page, last);
  const browser = await page.context().newCDPSession(page);
  await browser.send("Emulation.setCPUThrottlingRate", { rate: SLOWDOWN });

  const from_list_ms = await median(async () => {
    await page.goto("");
    await expect(field(page)).toBeVisible();
    const pressedAt = await page
      .getByRole("link", { name: "Long", exact: true })
      .evaluate((link: HTMLElement) => {
        const now = performance.now();
        link.click();
        return now;
      });
    return (await drawnAt(page, last)) - pressedAt;
  });
  const from_address_ms = await median(async () => {
    await page.goto("about:blank");
    await page.goto(`t/${id}`, { waitUntil: "commit" });
    return drawnAt(page, last);
  });

  const text = `${Array.from({ length: 40 }, (_, n) => answer(n)).join("")}The end.`;
  model.on("Go on", { text, holdAfter: 0, wordMs: 10 });
  await say(page, "Go on");
  await expect(button(page, "Stop")).toBeVisible();
  await expect.poll(() => model.requests.length).toBe(1);
  const longTasks = await page.evaluateHandle(() => {
    const lengths: number[] = [];
    const observer = new PerformanceObserver((list) =>
      lengths.push(...list.getEntries().map((it) => it.duration)),
    );
    observer.observe({ type: "longtask" });
    return lengths;
  });
  // Playwright's own looking would be counted too, so the page is left alone until the run has ended.
  const [run] = body(await me.api.GET("/api/v1/sessions/{id}/runs", { params: { path: { id } } })).items;
  model.release();
  await me.api.GET("/api/v1/runs/{id}/events", { params: { path: { id: run?.id ?? "" } }, parseAs: "text" });
  await page.waitForTimeout(1000);
  const long_tasks_ms = await longTasks.jsonValue();
  await expect(conversation(page)).toContainText("The end.");

  const figures = JSON.stringify({ from_list_ms, from_address_ms, long_tasks_ms });
  await writeFile(process.env.STOA_BENCH_OUTPUT ?? "/dev/stdout", figures);
});
