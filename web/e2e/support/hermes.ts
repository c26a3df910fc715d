import { body, type Person } from "./stack";

/** A Wednesday noon, in Unix seconds. */
const START = Date.UTC(2025, 2, 5, 12) / 1000;

type Row = Record<string, unknown>;

/** A line of `hermes sessions export`. */
export function hermesSession(id: string, session: Row, messages: Row[]): string {
  const rows = messages.map((row, at) => ({ id: at + 1, session_id: id, timestamp: START + at, ...row }));
  return JSON.stringify({ id, source: "cli", started_at: START, ...session, messages: rows });
}

export const callOf = (id: string, name: string, args: object): Row => ({
  role: "assistant",
  content: "",
  tool_calls: [{ id, type: "function", function: { name, arguments: JSON.stringify(args) } }],
});

export const exportOf = (...lines: string[]) => ({
  name: "sessions.jsonl",
  mimeType: "application/octet-stream",
  buffer: Buffer.from(`${lines.join("\n")}\n`),
});

/** Hands an export to a worker, without waiting for it. */
export async function startImport({ api }: Person, { name, buffer }: ReturnType<typeof exportOf>) {
  const path = body(await api.POST("/api/v1/imports", { body: { name } }));
  await api.PUT("/api/v1/imports/{id}/files", {
    params: { path, query: { name } },
    headers: { "content-type": "application/octet-stream" },
    body: buffer.toString(),
    bodySerializer: (text) => text,
  });
  await api.POST("/api/v1/imports/{id}/start", { params: { path }, body: {} });
}
