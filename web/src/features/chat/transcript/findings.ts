/** The entries of a `web_search` result. Only web addresses count, since they become links. */
export function pagesFound(output: string) {
  return [...output.matchAll(/^\d+\. (.*)\n(https?:\/\/\S+)\n?(.*)$/gm)]
    .map(([, title = "", url = "", snippet = ""]) => ({ title, url, snippet }))
    .filter(({ url }) => URL.canParse(url));
}

/** A `web_extract` result as Markdown in which each page begins under its address. */
export const pagesRead = (output: string) => output.replace(/^\[Page: (https?:[^\s<>]+)\]$/gm, "<$1>\n");

/** The chats that a `session_search` result lists. */
export function chatsFound(output: string) {
  const line = /^[\d-]{10} "((?:[^"\\]|\\.)*)" session_id=([\da-f-]{36})(?:[^:\n]*: (.*))?$/gm;
  return [...output.matchAll(line)].map(([, title = "", id = "", snippet = ""]) => ({
    id,
    title: title.replace(/\\(["\\])/g, "$1"),
    snippet,
  }));
}
