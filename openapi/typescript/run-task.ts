// Signs in, starts a task, follows it and downloads a file: run-task.ts TEXT FILE
import { writeFile } from "node:fs/promises";
import { basename } from "node:path";
import { EventSourceParserStream } from "eventsource-parser/stream";
import createClient from "openapi-fetch";
import type { components, paths } from "./schema.js";

type Schemas = components["schemas"];

function fail(reason: string): never {
  process.stderr.write(`${reason}\n`);
  process.exit(1);
}

function expect<T>({ data, error }: { data?: T; error?: Schemas["Problem"] }): NonNullable<T> {
  return data ?? fail(`${error?.code}: ${error?.detail}`);
}

const setting = (name: string) => process.env[name] ?? fail(`Set ${name}.`);
const client = createClient<paths>({ baseUrl: setting("STOA_URL") });

async function* follow(id: string): AsyncGenerator<Schemas["RunEventData"]> {
  let lastId: string | undefined;
  // A server that is stopping ends the stream, and any other goes on from the last id.
  while (true) {
    const params = { path: { id }, header: { "Last-Event-ID": lastId } };
    const bytes = expect(await client.GET("/api/v1/runs/{id}/events", { params, parseAs: "stream" }));
    const events = bytes.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
    for await (const { id: eventId, data } of events) {
      lastId = eventId ?? lastId;
      const event: Schemas["RunEventData"] = JSON.parse(data);
      yield event;
      if (event.type === "done") return;
    }
  }
}

const [text, file] = process.argv.slice(2);
if (!text || !file) fail("usage: run-task.ts TEXT FILE");

const credentials = { email: setting("STOA_EMAIL"), password: setting("STOA_PASSWORD") };
const { access_token } = expect(await client.POST("/api/v1/auth/login", { body: credentials }));
client.use({ onRequest: ({ request }) => request.headers.set("Authorization", `Bearer ${access_token}`) });

const task = expect(await client.POST("/api/v1/tasks", { body: { text } }));
if (!task.run_id || !task.workspace_id) fail("The task has not started.");
for await (const event of follow(task.run_id)) {
  if (event.type === "text_delta") {
    process.stdout.write(event.text);
  } else if (event.type === "tool_progress" && event.phase === "started") {
    process.stdout.write(`\n[${event.name}]\n`);
  } else if (event.type === "error") {
    process.stderr.write(`${event.message}\n`);
  } else if (event.type === "done" && event.status !== "succeeded") {
    fail(`The run ended as ${event.status}.`);
  }
}

const params = { path: { id: task.workspace_id }, query: { path: file } };
const content = await client.GET("/api/v1/workspaces/{id}/content", { params, parseAs: "stream" });
await writeFile(basename(file), expect(content));
process.stdout.write(`\nSaved ${file}\n`);
