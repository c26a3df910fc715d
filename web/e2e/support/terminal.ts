import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { BINARY } from "./server";

export interface Terminal {
  screen(): Promise<string>;
  /** Types a line, and presses Enter. */
  enter(text: string): Promise<void>;
  close(): Promise<void>;
}

/** Runs a shell line in a tmux server of its own, with an empty home folder. `$STOA` is the binary. */
export async function openTerminal(line: string, variables: Record<string, string>): Promise<Terminal> {
  const home = await mkdtemp(join(tmpdir(), "stoa-terminal-"));
  // `stoa login` would otherwise open the developer's browser.
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    LANG: "C.UTF-8",
    BROWSER: "true",
    STOA: BINARY,
    ...variables,
  };
  const options = ["-u", "-f", "/dev/null", "-S", join(home, "socket")];
  const tmux = async (...words: string[]) =>
    (await promisify(execFile)("tmux", [...options, ...words], { env })).stdout;
  await tmux("new-session", "-d", "-x", "80", "-y", "24", "sh", "-c", `${line}; cat`);
  return {
    screen: () => tmux("capture-pane", "-p", "-J"),
    async enter(text) {
      await tmux("send-keys", "-l", "--", text);
      await tmux("send-keys", "Enter");
    },
    async close() {
      await tmux("kill-server");
      await rm(home, { recursive: true });
    },
  };
}
