import { writeFile } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import { expect } from "@playwright/test";
import { test as base, body } from "../e2e/support/stack";
import { installProbe } from "./probe";
import { openTab, type Tab } from "./tab";

const MESSAGES = 2000;
const SLOWDOWN = 4;
const OPENINGS = 5;
/** For what the page still does after a run has ended. */
const AFTERMATH_MS = 1000;

const answer = (number: number) =>
  `Answer ${number} has **bold** and \`code\`, in a sentence that is long enough to wrap on a narrow screen.\n\n- one\n- two\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n\`\`\`js\nconst n = ${number};\n\`\`\`\n\n`;

const test = base.extend<{ tab: Tab }>({
  async tab({ launchOptions, viewport, context, me: _ }, use) {
    const tab = await openTab(launchOptions);
    await tab.send("Network.setCookies", { cookies: await context.cookies() });
    await tab.send("Emulation.setDeviceMetricsOverride", {
      ...viewport,
      deviceScaleFactor: 1,
      mobile: false,
    });
    await tab.send("Emulation.setFocusEmulationEnabled", { enabled: true });
    await use(tab);
    await tab.close();
  },
});

async function median(measure: () => Promise<number>): Promise<number | undefined> {
  const times = [];
  for (let n = 0; n < OPENINGS; n++) times.push(await measure());
  return times.sort((a, b) => a - b)[Math.floor(OPENINGS / 2)];
}

test("a long chat on a slow processor", async ({ tab, server, me, model }) => {
  const messages = Array.from({ length: MESSAGES }, (_, index) =>
    index % 2
      ? { role: "assistant" as const, text: answer(index + 1) }
      : { role: "user" as const, text: `Question ${index + 1}.` },
  );
  const { id } = body(await me.api.POST("/api/v1/sessions/import", { body: { title: "Long", messages } }));
  const address = `${server.url}t/${id}`;
  await tab.send("Page.addScriptToEvaluateOnNewDocument", {
    source: `(${installProbe})("Answer ${MESSAGES} ")`,
  });
  await tab.goTo(address);
  await tab.run(() => probe.shownAt);
  await tab.send("Emulation.setCPUThrottlingRate", { rate: SLOWDOWN });

  const from_list_ms = await median(async () => {
    await tab.goTo(server.url);
    return tab.run(async () => {
      await probe.find("main textarea");
      const link = await probe.find("nav a", "Long");
      const pressedAt = performance.now();
      link.click();
      return (await probe.shownAt) - pressedAt;
    });
  });
  const from_address_ms = await median(async () => {
    await tab.goTo("about:blank");
    await tab.goTo(address);
    return tab.run(() => probe.shownAt);
  });

  const text = `${Array.from({ length: 40 }, (_, n) => answer(n)).join("")}The end.`;
  model.on("Go on", { text, holdAfter: 0, wordMs: 10 });
  await tab.run(async () => (await probe.find("main textarea")).focus());
  await tab.send("Input.insertText", { text: "Go on" });
  await tab.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter" });
  await tab.run(async () => void (await probe.find("main p", "Working")));
  await expect.poll(() => model.requests.length).toBe(1);
  const [run] = body(await me.api.GET("/api/v1/sessions/{id}/runs", { params: { path: { id } } })).items;
  await tab.run(() => void probe.longTasks.splice(0));
  model.release();
  await me.api.GET("/api/v1/runs/{id}/events", { params: { path: { id: run?.id ?? "" } }, parseAs: "text" });
  await tab.run(async () => void (await probe.find("main p", "The end.")));
  await setTimeout(AFTERMATH_MS);
  const long_tasks_ms = await tab.run(() => probe.longTasks);

  const figures = JSON.stringify({ from_list_ms, from_address_ms, long_tasks_ms });
  await writeFile(process.env.STOA_BENCH_OUTPUT ?? "/dev/stdout", figures);
});
