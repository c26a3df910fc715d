/** A server as other programs' settings files describe it. */
export interface Snippet {
  name: string;
  type: "http" | "stdio";
  /** Its address or its shell line. */
  target: string;
  credentials: [name: string, value: string][];
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const quote = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

const pairs = (value: unknown): Snippet["credentials"] =>
  isRecord(value) ? Object.entries(value).map(([name, each]) => [name, String(each)]) : [];

function parse(text: string): unknown {
  try {
    // What is copied from the middle of a file lacks the outer braces.
    return JSON.parse(text.startsWith('"') ? `{${text.replace(/,$/, "")}}` : text);
  } catch {
    return undefined;
  }
}

function serverOf(label: string, entry: unknown): Snippet[] {
  if (!isRecord(entry)) return [];
  const name = label
    .toLowerCase()
    .replace(/[^a-z0-9_]+/g, "-")
    .replace(/^-|-$/g, "");
  const url = entry.url ?? entry.serverUrl;
  if (typeof url === "string")
    return [{ name, type: "http", target: url, credentials: pairs(entry.headers) }];
  if (typeof entry.command !== "string") return [];
  // With no arguments apart, a command that has spaces is a whole line already.
  const target = Array.isArray(entry.args)
    ? [entry.command, ...entry.args].map((word) => quote(String(word))).join(" ")
    : entry.command;
  return [{ name, type: "stdio", target, credentials: pairs(entry.env) }];
}

/** The servers in a `{"mcpServers": {…}}` snippet, or in a part of one. None for any other text. */
export function readSnippet(text: string): Snippet[] {
  const json = parse(text.trim());
  if (!isRecord(json)) return [];
  const alone = serverOf("", json);
  if (alone.length > 0) return alone;
  const servers = json.mcpServers ?? json.servers ?? json;
  return isRecord(servers) ? Object.entries(servers).flatMap(([name, entry]) => serverOf(name, entry)) : [];
}
