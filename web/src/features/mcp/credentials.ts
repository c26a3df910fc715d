import type { Schemas } from "@/api";

export interface CredentialRow {
  key: string;
  name: string;
  value: string;
  /** The server has a value under this name, which an empty one keeps. */
  isStored: boolean;
}

/** Who gets the credentials. When that changes, the server wants each of them again. */
export function recipientOf(transport: Schemas["McpTransport"]): string {
  if (transport.type === "stdio") return transport.command;
  return URL.canParse(transport.url) ? new URL(transport.url).origin : transport.url;
}

export function enteredIn(rows: CredentialRow[]): Record<string, string> {
  return Object.fromEntries(rows.filter(({ value }) => value).map(({ name, value }) => [name.trim(), value]));
}

/** Null for each stored name whose row was removed. */
export function removedFrom(rows: CredentialRow[], stored: string[]): Record<string, null> {
  const removed = stored.filter((name) => !rows.some((row) => row.isStored && row.name === name));
  return Object.fromEntries(removed.map((name) => [name, null]));
}
