import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";

/** One reply of the model. */
export interface Reply {
  reasoning?: string;
  /** Sent a word to a chunk. */
  text?: string;
  calls?: [name: string, args: object][];
  /** Stalls after this many words, until `release`. */
  holdAfter?: number;
  /** The pause before each word. */
  wordMs?: number;
  /** The size of the request, as it reports it. */
  promptTokens?: number;
  /** Refuses the request with this message, for good. */
  error?: string;
}

export interface ModelRequest {
  model: string;
  reasoning_effort?: string;
  tools?: unknown[];
  messages: { role: string; content: string | { type: string; text?: string }[] | null }[];
}

export const PLAIN_REPLY = "Hello from the scripted model.";
export const MODEL_KEY = "sk-scripted";

const textOf = ({ content }: ModelRequest["messages"][number]) =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n");

/** A Chat Completions server on loopback that says what a test has told it to. */
export class ScriptedModel {
  /** The agent's requests so far. Those for titles are left out. */
  readonly requests: ModelRequest[] = [];
  /** What it answers when asked for a title or a summary. Empty leaves a chat named after its first line. */
  title = "";
  /** What the judge of a goal says, one a turn. After the last, the goal is done. */
  readonly verdicts: { verdict: "done" | "continue"; reason: string }[] = [];
  private readonly scripts = new Map<string, Reply[]>();
  private released = false;
  private readonly held: (() => void)[] = [];
  private readonly server = createServer((request, response) => void this.answer(request, response));

  async start(): Promise<this> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return this;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1`;
  }

  /** Gives these replies, one a step, when the latest message of a person's contains `words`. */
  on(words: string, ...replies: Reply[]): void {
    this.scripts.set(words, replies);
  }

  /** Lets held replies go on. Later ones do not stall. */
  release(): void {
    this.released = true;
    for (const wake of this.held.splice(0)) wake();
  }

  reset(): void {
    this.release();
    this.released = false;
    this.scripts.clear();
    this.requests.length = 0;
    this.verdicts.length = 0;
    this.title = "";
  }

  stop(): void {
    this.server.close();
    this.server.closeAllConnections();
  }

  private async answer(request: IncomingMessage, response: ServerResponse) {
    const refuse = (status: number, message: string) =>
      response.writeHead(status).end(JSON.stringify({ error: { message } }));
    if (request.headers.authorization !== `Bearer ${MODEL_KEY}`) return refuse(401, "Incorrect API key.");
    if (request.method === "GET") {
      const data = [
        { id: "scripted", context_length: 32_000 },
        { id: "scripted-large", pricing: { prompt: "0.000003", completion: "0.000015" } },
      ];
      return response.end(JSON.stringify({ data }));
    }
    const body = (await json(request)) as ModelRequest;
    const reply = body.tools ? this.replyTo(body) : this.asideFor(body);
    if (reply.error) return refuse(400, reply.error);

    response.writeHead(200, { "content-type": "text/event-stream" });
    const send = (delta: object, more: object = {}) =>
      response.write(`data: ${JSON.stringify({ choices: [{ delta, ...more }] })}\n\n`);
    send({ role: "assistant", reasoning_content: reply.reasoning });
    for (const [count, content] of [...(reply.text?.match(/\s*\S+\s*?/g) ?? []), ""].entries()) {
      if (count === reply.holdAfter && !this.released)
        await new Promise<void>((wake) => this.held.push(wake));
      if (reply.wordMs) await setTimeout(reply.wordMs);
      send({ content });
    }
    const tool_calls = reply.calls?.map(([name, args], index) => ({
      index,
      id: `call_${body.messages.length}_${index}`,
      function: { name, arguments: JSON.stringify(args) },
    }));
    send({ tool_calls }, { finish_reason: tool_calls ? "tool_calls" : "stop" });
    const usage = { prompt_tokens: reply.promptTokens ?? 1200, completion_tokens: 80 };
    response.end(`data: ${JSON.stringify({ choices: [], usage })}\n\ndata: [DONE]\n\n`);
  }

  private asideFor({ messages }: ModelRequest): Reply {
    if (!messages.some((message) => textOf(message).startsWith("<goal>"))) return { text: this.title };
    return { text: JSON.stringify(this.verdicts.shift() ?? { verdict: "done", reason: "It is reached." }) };
  }

  private replyTo(body: ModelRequest): Reply {
    this.requests.push(body);
    const at = body.messages.findLastIndex(({ role }) => role === "user");
    const asked = body.messages
      .slice(at, at + 1)
      .map(textOf)
      .join("");
    const step = body.messages.slice(at).filter(({ role }) => role === "assistant").length;
    const script = [...this.scripts].findLast(([words]) => asked.includes(words))?.[1];
    return script?.[step] ?? { text: PLAIN_REPLY };
  }
}
