/** Which chats a list shows. Empty, it means all that are not archived. */
export interface ChatFilter {
  project?: string;
  tag?: string;
  archived?: boolean;
  kind?: "api" | "all";
}

export function filterFrom(params: URLSearchParams): ChatFilter {
  const kind = params.get("kind");
  return {
    project: params.get("project") || undefined,
    tag: params.get("tag") || undefined,
    archived: params.get("archived") === "true",
    kind: kind === "api" || kind === "all" ? kind : undefined,
  };
}

export function chatsHref(filter: ChatFilter): string {
  const chosen = Object.entries(filter).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return chosen.length > 0 ? `/chats?${new URLSearchParams(chosen)}` : "/chats";
}
