import { defineConfig } from "@playwright/test";

/** Runs every test at both sizes, in a browser from which nothing is spared. */
const isFull = process.env.STOA_TEST_FULL === "1";

export default defineConfig({
  testDir: "e2e",
  globalSetup: "./e2e/support/buildGallery.ts",
  timeout: 180_000,
  expect: { timeout: 20_000 },
  // Each has a server of its own.
  workers: 2,
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  use: {
    launchOptions: {
      executablePath: process.env.STOA_TEST_CHROMIUM ?? "/usr/bin/chromium-headless-shell",
      // Without a graphics card, imitating one costs more than drawing plainly.
      args: ["--disable-gpu"],
    },
    actionTimeout: 30_000,
    locale: "en-US",
    screenshot: "only-on-failure",
    // Every click waits for what moves, and every test would install the service worker anew.
    reducedMotion: isFull ? "no-preference" : "reduce",
    serviceWorkers: isFull ? "allow" : "block",
  },
  projects: [
    {
      name: "desktop",
      use: { viewport: { width: 1280, height: 800 } },
      grepInvert: isFull ? [] : /@full|@phone/,
    },
    {
      name: "phone",
      use: { viewport: { width: 320, height: 640 }, isMobile: true, hasTouch: true },
      grep: isFull ? /./ : /@phone/,
    },
  ],
});
