import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import type { Readable, Writable } from "node:stream";
import type { LaunchOptions } from "@playwright/test";

/**
 * A tab in a browser of its own, which nothing inspects. Playwright switches on the debugger's `Runtime`
 * domain, under which V8 records a stack for each timer and listener, and parses the app again to do so.
 */
export interface Tab {
  /** A command of the DevTools protocol. */
  send<Result>(method: string, params?: object): Promise<Result>;
  /** Resolves once the new document has begun. */
  goTo(url: string): Promise<void>;
  /** Calls a function in the page. It cannot use the variables around it. */
  run<Result>(script: () => Result): Promise<Awaited<Result>>;
  close(): Promise<void>;
}

export async function openTab({ executablePath = "", args = [] }: LaunchOptions): Promise<Tab> {
  const browser = spawn(executablePath, [...args, "--no-sandbox", "--remote-debugging-pipe"], {
    stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
  });
  const [commands, answers] = browser.stdio.slice(3) as [Writable, Readable];
  const heard = new EventEmitter();
  let unfinished = "";
  answers.setEncoding("utf8").on("data", (chunk) => {
    const messages = (unfinished + chunk).split("\0");
    unfinished = messages.pop() ?? "";
    for (const message of messages.map((it) => JSON.parse(it)))
      heard.emit(`${message.id ?? message.method}`, message);
  });

  let lastId = 0;
  let session = {};
  async function send<Result>(method: string, params?: object): Promise<Result> {
    const id = ++lastId;
    commands.write(`${JSON.stringify({ id, method, params, ...session })}\0`);
    const [{ result, error }] = await once(heard, `${id}`);
    const failure = error ?? result.exceptionDetails;
    if (failure) throw new Error(`${method}: ${JSON.stringify(failure)}`);
    return result;
  }

  const context = await send<object>("Target.createBrowserContext");
  const target = await send<object>("Target.createTarget", { ...context, url: "about:blank" });
  session = await send<object>("Target.attachToTarget", { ...target, flatten: true });
  await send("Page.enable");
  return {
    send,
    async goTo(url) {
      await Promise.all([once(heard, "Page.frameNavigated"), send("Page.navigate", { url })]);
    },
    async run<Result>(script: () => Result): Promise<Awaited<Result>> {
      const params = { expression: `(${script})()`, awaitPromise: true, returnByValue: true };
      return (await send<{ result: { value: Awaited<Result> } }>("Runtime.evaluate", params)).result.value;
    },
    async close() {
      if (browser.kill()) await once(browser, "exit");
    },
  };
}
