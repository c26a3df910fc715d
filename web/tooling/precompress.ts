import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import type { Plugin } from "vite";

// Not HTML: the server rewrites index.html, so a compressed copy would be stale.
const TEXT_FILE = /\.(js|css|svg|webmanifest)$/;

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
          await writeFile(`${path}.gz`, await promisify(gzip)(await readFile(path), { level: 9 }));
        }),
      );
    },
  };
}
