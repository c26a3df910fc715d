import { defineConfig } from "@playwright/test";
import tests from "../playwright.config";

export default defineConfig({
  timeout: 600_000,
  expect: { timeout: 60_000 },
  use: {
    ...tests.use,
    viewport: { width: 1280, height: 800 },
  },
});
