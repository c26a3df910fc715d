import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { gzipAsync as zopfli } from "@gfx/zopfli";
import type { Plugin } from "vite";

// Not HTML: the server rewrites index.html, so a compressed copy would be stale.
const TEXT_FILE = /\.(js|css|svg|webmanifest)$/;
const FIRST_LOAD = /\/(shared|home|chat)-[^/]+$/;

/** Zopfli's gzip is 3% smaller and far slower to make, so only the first load gets it. */
function compress(path: string, content: Buffer): Promise<Uint8Array> {
  return FIRST_LOAD.test(path)
    ? zopfli(content, { numiterations: 1 })
    : promisify(gzip)(content, { level: 9 });
}

/** Writes `name.gz` beside each text file of the build, so that the server never compresses one. */
export function precompress(): Plugin {
  return {
    name: "stoa:precompress",
    apply: "build",
    async writeBundle({ dir = "dist" }) {
      const names = (await readdir(dir, { recursive: true })).filter((name) => TEXT_FILE.test(name));
      await Promise.all(
        names.map(async (name) => {
          const path = join(dir, name);
          await writeFile(`${path}.gz`, await compress(path, await readFile(path)));
        }),
      );
    },
  };
}
