import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

/** Once for all workers, since Vite allows one build of a project at a time. Returns the clean-up. */
export default async function buildGallery() {
  const folder = await mkdtemp(join(tmpdir(), "stoa-gallery-"));
  await promisify(execFile)("npx", ["vite", "build", "-c", "gallery/vite.config.ts", "--outDir", folder]);
  process.env.STOA_TEST_GALLERY = folder;
  return () => rm(folder, { recursive: true });
}
