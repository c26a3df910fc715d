import type { Schemas } from "@/api";

export type Session = Schemas["Session"];

/** An imported chat without a title is not new. */
export const titleOf = ({ title, source_id }: { title: string | null; source_id?: string | null }) =>
  title ?? (source_id ? "Untitled chat" : "New chat");

/** The title without the tags at its end, which are drawn apart. One inside a sentence is part of it. */
export function titleBeforeTags(session: Pick<Session, "title" | "tags">): string {
  const words = titleOf(session).split(" ");
  const isTag = (word = "") => session.tags.some((tag) => `#${tag}` === word.toLowerCase().normalize());
  while (words.length > 1 && isTag(words.at(-1))) words.pop();
  return words.join(" ");
}
