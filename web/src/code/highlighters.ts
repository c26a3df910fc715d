import type { LanguageFn } from "highlight.js";
import type { Language } from "./languages";

/** Turns source into HTML that holds only escaped text and `<span class>`. */
export type Highlight = (source: string) => string;

function highlighter(loadGrammar: () => Promise<{ default: LanguageFn }>): () => Promise<Highlight> {
  return async () => {
    const [core, grammar] = await Promise.all([import("highlight.js/lib/core"), loadGrammar()]);
    const engine = core.default.newInstance();
    engine.registerLanguage("source", grammar.default);
    return (source) => engine.highlight(source, { language: "source", ignoreIllegals: true }).value;
  };
}

export const HIGHLIGHTERS: Record<Language, () => Promise<Highlight>> = {
  bash: highlighter(() => import("highlight.js/lib/languages/bash")),
  c: highlighter(() => import("highlight.js/lib/languages/c")),
  cpp: highlighter(() => import("highlight.js/lib/languages/cpp")),
  csharp: highlighter(() => import("highlight.js/lib/languages/csharp")),
  css: highlighter(() => import("highlight.js/lib/languages/css")),
  diff: highlighter(() => import("highlight.js/lib/languages/diff")),
  dockerfile: highlighter(() => import("highlight.js/lib/languages/dockerfile")),
  go: highlighter(() => import("highlight.js/lib/languages/go")),
  ini: highlighter(() => import("highlight.js/lib/languages/ini")),
  java: highlighter(() => import("highlight.js/lib/languages/java")),
  javascript: highlighter(() => import("highlight.js/lib/languages/javascript")),
  json: highlighter(() => import("highlight.js/lib/languages/json")),
  kotlin: highlighter(() => import("highlight.js/lib/languages/kotlin")),
  lua: highlighter(() => import("highlight.js/lib/languages/lua")),
  makefile: highlighter(() => import("highlight.js/lib/languages/makefile")),
  markdown: highlighter(() => import("highlight.js/lib/languages/markdown")),
  php: highlighter(() => import("highlight.js/lib/languages/php")),
  powershell: highlighter(() => import("highlight.js/lib/languages/powershell")),
  python: highlighter(() => import("highlight.js/lib/languages/python")),
  r: highlighter(() => import("highlight.js/lib/languages/r")),
  ruby: highlighter(() => import("highlight.js/lib/languages/ruby")),
  rust: highlighter(() => import("highlight.js/lib/languages/rust")),
  sql: highlighter(() => import("highlight.js/lib/languages/sql")),
  swift: highlighter(() => import("highlight.js/lib/languages/swift")),
  typescript: highlighter(() => import("highlight.js/lib/languages/typescript")),
  xml: highlighter(() => import("highlight.js/lib/languages/xml")),
  yaml: highlighter(() => import("highlight.js/lib/languages/yaml")),
};
