import { createHash } from "node:crypto";
import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";
import { chunks } from "./tooling/chunks.ts";
import { directImports } from "./tooling/directImports.ts";
import { eagerCompile } from "./tooling/eagerCompile.ts";
import { inlineRuntime } from "./tooling/inlineRuntime.ts";
import { precompress } from "./tooling/precompress.ts";
import { serviceWorker } from "./tooling/serviceWorker.ts";
import { skipFacades } from "./tooling/skipFacades.ts";
import { woff2Only } from "./tooling/woff2Only.ts";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const server = process.env.STOA_URL ?? "http://127.0.0.1:8780";

// The server accepts cookies only from its own origin, which the development server is not.
const proxied = { target: server, changeOrigin: true, headers: { origin: new URL(server).origin } };

/** Vite's own names end in a line number, which compresses badly. */
function scopedName(name: string, file: string): string {
  const hash = createHash("sha256").update(relative(here("."), file));
  return `${name}_${hash.digest("base64url").slice(0, 5)}`;
}

export default defineConfig({
  // Relative, so that one build serves under any `<base href>`.
  base: "./",
  plugins: [
    react(),
    directImports(["lucide-react", "@/ui", "@/shell"]),
    chunks(),
    skipFacades(),
    inlineRuntime(),
    eagerCompile(),
    woff2Only(),
    serviceWorker(here("src/service-worker/worker.ts")),
    precompress(),
  ],
  resolve: {
    alias: [
      { find: /^@\//, replacement: `${here("src")}/` },
      { find: /^entities$/, replacement: here("src/markdown/entities.ts") },
    ],
  },
  css: { modules: { generateScopedName: scopedName } },
  server: { host: "127.0.0.1", proxy: { "^/api/": proxied, "^/v1/": proxied } },
  build: {
    outDir: process.env.STOA_WEB_OUT ?? "dist",
    emptyOutDir: true,
    // An inlined font would be a `data:` URL, which the content security policy refuses.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    chunkSizeWarningLimit: 700,
    // Compressing takes most of a build, by design.
    rolldownOptions: { checks: { bundlerTimings: false } },
  },
  test: { include: ["src/**/*.test.{ts,tsx}"], environment: "happy-dom", setupFiles: "tooling/testSetup.ts" },
});
