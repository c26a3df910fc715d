import { defineConfig } from "@playwright/test";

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
    launchOptions: { executablePath: process.env.STOA_TEST_CHROMIUM ?? "/usr/bin/chromium-headless-shell" },
    actionTimeout: 30_000,
    locale: "en-US",
    screenshot: "only-on-failure",
  },
  projects: [
    { name: "desktop", use: { viewport: { width: 1280, height: 800 } } },
    { name: "phone", use: { viewport: { width: 320, height: 640 }, isMobile: true, hasTouch: true } },
  ],
});
