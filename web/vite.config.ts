import { fileURLToPath } from "node:url";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";
import { precompress } from "./tooling/precompress.ts";
import { serviceWorker } from "./tooling/serviceWorker.ts";
import { woff2Only } from "./tooling/woff2Only.ts";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const server = process.env.STOA_URL ?? "http://127.0.0.1:8780";

// The server accepts cookies only from its own origin, which the development server is not.
const proxied = { target: server, changeOrigin: true, headers: { origin: new URL(server).origin } };

export default defineConfig({
  // Relative, so that one build serves under any `<base href>`.
  base: "./",
  plugins: [react(), woff2Only(), serviceWorker(here("src/service-worker/worker.ts")), precompress()],
  resolve: {
    alias: [
      { find: /^@\//, replacement: `${here("src")}/` },
      { find: /^entities$/, replacement: here("src/markdown/entities.ts") },
    ],
  },
  server: { host: "127.0.0.1", proxy: { "^/api/": proxied, "^/v1/": proxied } },
  build: {
    outDir: process.env.STOA_WEB_OUT ?? "dist",
    emptyOutDir: true,
    // An inlined font would be a `data:` URL, which the content security policy refuses.
    assetsInlineLimit: 0,
    // One style sheet weighs less than the requests for many.
    cssCodeSplit: false,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    chunkSizeWarningLimit: 700,
    rolldownOptions: {
      output: {
        // Each group takes in what it imports. Left alone, what screens share becomes dozens of tiny requests.
        codeSplitting: {
          groups: [
            {
              name: "shared",
              test: /\/web\/(index\.html|src\/features\/chat\/(composer\/|NoModel|Chat\.module|useNow)|src\/features\/(approvals|workspaces)\/queries|src\/ui\/(?!forms\/))|\/lucide-react\//,
              priority: 1,
            },
            {
              name: "markdown",
              test: /\/web\/src\/(markdown\/Markdown|code\/(DiffView|CommandOutput)|features\/chat\/transcript\/(tools|wording|VerdictLine))\.ts/,
            },
          ],
        },
      },
    },
  },
  test: { include: ["src/**/*.test.{ts,tsx}"], environment: "happy-dom", setupFiles: "tooling/testSetup.ts" },
});
