import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { type AddressInfo, connect, createServer } from "node:net";
import type { Page } from "@playwright/test";
import { test as onStack } from "./stack";

interface Front {
  /** The public address, with the sub-path and a last slash. */
  url: string;
  leadTo(port: number): void;
}

/**
 * For tests that follow the server's own links or change the whole team. They have a server apart, behind a
 * proxy, since its public address must be known before it has a port.
 */
export const test = onStack.extend<object, { front: Front }>({
  front: [
    async ({ subPath }, use) => {
      let port = 0;
      const proxy = createServer((near) => {
        const far = connect(port, "127.0.0.1");
        near.on("error", () => far.destroy()).pipe(far);
        far.on("error", () => near.destroy()).pipe(near);
      });
      await once(proxy.listen(0, "127.0.0.1"), "listening");
      const url = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}${subPath}/`;
      await use({
        url,
        leadTo(serverPort) {
          port = serverPort;
        },
      });
      proxy.close();
    },
    { scope: "worker" },
  ],
  serverSettings: [({ front }, use) => use({ STOA_PUBLIC_URL: front.url }), { scope: "worker" }],
  baseURL({ front, server }, use) {
    front.leadTo(Number(new URL(server.url).port));
    return use(front.url);
  },
});

/** The lines of the file that "Export CSV" saves. */
export async function exportedLines(page: Page): Promise<string[]> {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Export CSV" }).click(),
  ]);
  return (await readFile(await download.path(), "utf8")).trim().split("\r\n");
}

export async function signInWithPassword(
  page: Page,
  { email, password }: { email: string; password: string },
) {
  await page.getByLabel("Email", { exact: true }).fill(email);
  await page.getByLabel("Password", { exact: true }).fill(password);
  await page.getByRole("button", { name: "Sign in", exact: true }).click();
}
