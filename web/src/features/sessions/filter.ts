const KINDS = ["cron", "subagent", "api", "all"] as const;

/** Which chats a list shows. Empty, it means all that are not archived. */
export interface ChatFilter {
  project?: string;
  tag?: string;
  archived?: boolean;
  kind?: (typeof KINDS)[number];
}

export function filterFrom(params: URLSearchParams): ChatFilter {
  return {
    project: params.get("project") || undefined,
    tag: params.get("tag") || undefined,
    archived: params.get("archived") === "true",
    kind: KINDS.find((kind) => kind === params.get("kind")),
  };
}

export function chatsHref(filter: ChatFilter): string {
  const chosen = Object.entries(filter).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return chosen.length > 0 ? `/chats?${new URLSearchParams(chosen)}` : "/chats";
}
