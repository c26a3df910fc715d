import type { Plugin } from "vite";

const HOME = /\/features\/chat\/NewChatPage\.tsx$/;
// The gallery has Markdown and no chat.
const CHAT = /\/(features\/chat\/ChatPage|markdown\/Markdown)\.tsx$/;
const CHUNKS = ["shared", "home", "chat", "parts"];
const PART = /\/lucide-react\/|\/src\/(ui|shell)\//;

/**
 * Keeps the first load to few files with nothing spare in them. Left alone, what screens share becomes
 * dozens of tiny requests.
 *
 * - `shared`: the shell, what the home page and a chat have in common, and the styles of both.
 * - `home` and `chat`: the rest of their code.
 * - `parts`: the icons and primitives that only other screens use.
 */
export function chunks(): Plugin {
  let [shell, home, chat] = [new Set<string>(), new Set<string>(), new Set<string>()];

  function chunkOf(id: string): string | null {
    const [isInHome, isInChat] = [home.has(id), chat.has(id)];
    if (shell.has(id) || (isInHome && isInChat)) return "shared";
    if ((isInHome || isInChat) && id.endsWith(".css")) return "shared";
    if (isInChat) return "chat";
    if (isInHome) return "home";
    return PART.test(id) ? "parts" : null;
  }

  return {
    name: "stoa:chunks",
    apply: "build",
    buildEnd() {
      const importedBy = (isRoot: (id: string) => unknown) => {
        const found = new Set([...this.getModuleIds()].filter(isRoot));
        for (const id of found) for (const next of this.getModuleInfo(id)?.importedIds ?? []) found.add(next);
        return found;
      };
      shell = importedBy((id) => this.getModuleInfo(id)?.isEntry);
      home = importedBy((id) => HOME.test(id));
      chat = importedBy((id) => CHAT.test(id));
    },
    outputOptions: (options) => ({
      ...options,
      codeSplitting: { groups: CHUNKS.map((name) => ({ name, test: (id) => chunkOf(id) === name })) },
    }),
  };
}
