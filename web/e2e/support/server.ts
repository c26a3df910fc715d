import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

export const BINARY = process.env.STOA_TEST_BINARY ?? resolve("../target/debug/stoa");

export interface Server {
  /** Ends in a slash, and has the sub-path if there is one. */
  url: string;
  /** A folder under which admins may register workspaces. */
  root: string;
  /** All that it has logged. */
  log: string[];
  stop(): Promise<void>;
}

/** Starts a real `stoa up` in a folder of its own. `subPath` is empty, or like `/team/stoa`. */
export async function startServer(subPath: string, settings: Record<string, string>): Promise<Server> {
  const folder = await mkdtemp(join(tmpdir(), "stoa-e2e-"));
  const root = join(folder, "shared");
  await mkdir(root);
  const env = {
    PATH: process.env.PATH,
    STOA_TEST_WEB_DIR: process.env.STOA_TEST_WEB_DIR,
    STOA_DATA_DIR: join(folder, "data"),
    STOA_LISTEN: "127.0.0.1:0",
    // The port is not known yet, and only the path matters on loopback.
    STOA_PUBLIC_URL: subPath && `http://127.0.0.1${subPath}`,
    STOA_WORKSPACE_ROOTS: root,
    STOA_SHUTDOWN_GRACE_SECONDS: "0",
    ...settings,
  };
  const child = spawn(BINARY, ["up"], { env, stdio: ["ignore", "ignore", "pipe"] });
  const log: string[] = [];
  const address = await new Promise<string>((ready, fail) => {
    child.on("error", fail).on("exit", () => fail(new Error(log.join("\n"))));
    createInterface(child.stderr).on("line", (line) => {
      log.push(line);
      if (line.includes('"api ready"')) ready(JSON.parse(line).address);
    });
  });
  return { url: `http://${address}${subPath}/`, root, log, stop: () => stop(child, folder) };
}

async function stop(child: ChildProcess, folder: string) {
  if (child.kill()) await once(child, "exit");
  await rm(folder, { recursive: true });
}
