import { ApiError } from "@/api";
import type { Picked } from "@/features/files/dropped";
import { formatBytes, formatNumber } from "@/lib/format";

// As in crates/plugins/src/archive.rs. The server stops reading a longer body, which a browser reports as a
// lost connection.
const MAX_ARCHIVE_BYTES = 60_000_000;
const MAX_UNPACKED_BYTES = 100_000_000;
const MAX_FILES = 5000;
const LITTER =
  /(^|\/)(\._[^/]*|__MACOSX|\.DS_Store|Thumbs\.db|desktop\.ini|\.git|node_modules|\.venv|__pycache__|\.pytest_cache)(\/|$)/;

/** One upload. It is held in memory, so that the dry run and the real one send the same bytes. */
export interface Bundle {
  name: string;
  content: Blob;
}

const refusal = (message: string) => new ApiError(422, "cannot_install", message);

/** A lone file goes as it is, and anything else as a zip. */
export async function bundleOf(picked: Picked[]): Promise<Bundle> {
  const files = picked.flatMap(({ path, file }) => (file && !LITTER.test(path) ? { path, file } : []));
  const [first] = files;
  const bytes = files.reduce((sum, { file }) => sum + file.size, 0);
  // To the server an empty body may mean "go back to the release's".
  if (!first || bytes === 0) throw refusal("There is nothing in it.");
  if (files.length > MAX_FILES || bytes > MAX_UNPACKED_BYTES)
    throw refusal(`It has more than ${formatNumber(MAX_FILES)} files or ${formatBytes(MAX_UNPACKED_BYTES)}.`);

  const [top = ""] = first.path.split("/");
  const isLone = files.length === 1 && top === first.path;
  const isOneFolder = files.every(({ path }) => path.startsWith(`${top}/`));
  const content = new Blob([isLone ? await read(first.file) : await zip(files)]);
  if (content.size > MAX_ARCHIVE_BYTES) throw refusal(`It is larger than ${formatBytes(MAX_ARCHIVE_BYTES)}.`);
  return { name: isLone ? top.replace(/\.yml$/i, ".yaml") : `${isOneFolder ? top : "files"}.zip`, content };
}

async function read(file: File) {
  try {
    return new Uint8Array(await file.arrayBuffer());
  } catch {
    throw refusal(`${file.name} could not be read.`);
  }
}

async function zip(files: Required<Picked>[]) {
  // Its other functions start workers from blobs, which the content security policy refuses.
  const { zipSync } = await import("fflate");
  const entries = await Promise.all(files.map(async ({ path, file }) => [path, await read(file)] as const));
  return zipSync(Object.fromEntries(entries), { level: 1 }) as Uint8Array<ArrayBuffer>;
}
