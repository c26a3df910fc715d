import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { test as base, expect } from "@playwright/test";

const BASE = "/team/stoa/";
const APP_POLICY =
  "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; object-src 'none'; " +
  "base-uri 'self'; form-action 'self'; frame-ancestors 'none'";
const FRAME_POLICY = "sandbox allow-scripts; frame-ancestors 'self'";
const TYPES: Record<string, string> = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".webmanifest": "application/manifest+json",
  ".woff2": "font/woff2",
};

interface Gallery {
  url: string;
  /** The path of every request so far. */
  requests: string[];
}

/** Serves a build the way the server does: under a sub-path, with its policies. */
function serve(folder: string, requests: string[]) {
  return createServer(async (request, response) => {
    const path = new URL(request.url ?? "", "http://gallery").pathname;
    requests.push(path);
    if (!path.startsWith(BASE)) return response.writeHead(404).end();
    const name = path.slice(BASE.length);
    if (name.startsWith("api/")) return response.end("{}");
    response.setHeader("content-security-policy", name === "frame.html" ? FRAME_POLICY : APP_POLICY);
    response.setHeader("content-type", TYPES[extname(name)] ?? "text/html");
    if (extname(name)) return response.end(await readFile(join(folder, name)).catch(() => ""));
    const page = await readFile(join(folder, "index.html"), "utf8");
    response.end(page.replace('<base href="/">', `<base href="${BASE}">`));
  });
}

/** Tests of the shared parts, on a production build of the gallery. An uncaught error fails the test. */
export const test = base.extend<object, { gallery: Gallery }>({
  gallery: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const requests: string[] = [];
      const server = serve(process.env.STOA_TEST_GALLERY ?? "", requests).listen(0, "127.0.0.1");
      await once(server, "listening");
      await use({ url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${BASE}`, requests });
      server.close();
    },
    { scope: "worker" },
  ],
  baseURL: ({ gallery }, use) => use(gallery.url),
  page: async ({ page }, use) => {
    const errors: Error[] = [];
    page.on("pageerror", (error) => errors.push(error));
    await use(page);
    expect(errors).toEqual([]);
  },
});
