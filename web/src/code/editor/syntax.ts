import { StreamLanguage, type StreamParser } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { extensionOf, type Language, languageNamed } from "../languages";

const stream = (parser: StreamParser<unknown>) => StreamLanguage.define(parser);
const cLike = () => import("@codemirror/legacy-modes/mode/clike");
const script = () => import("@codemirror/lang-javascript");

const SYNTAXES: Partial<Record<Language, () => Promise<Extension>>> = {
  bash: async () => stream((await import("@codemirror/legacy-modes/mode/shell")).shell),
  c: async () => stream((await cLike()).c),
  cpp: async () => stream((await cLike()).cpp),
  csharp: async () => stream((await cLike()).csharp),
  css: async () => (await import("@codemirror/lang-css")).css(),
  diff: async () => stream((await import("@codemirror/legacy-modes/mode/diff")).diff),
  dockerfile: async () => stream((await import("@codemirror/legacy-modes/mode/dockerfile")).dockerFile),
  go: async () => stream((await import("@codemirror/legacy-modes/mode/go")).go),
  ini: async () => stream((await import("@codemirror/legacy-modes/mode/toml")).toml),
  java: async () => stream((await cLike()).java),
  javascript: async () => (await script()).javascript({ jsx: true }),
  json: async () => (await import("@codemirror/lang-json")).json(),
  kotlin: async () => stream((await cLike()).kotlin),
  lua: async () => stream((await import("@codemirror/legacy-modes/mode/lua")).lua),
  markdown: async () => (await import("@codemirror/lang-markdown")).markdown(),
  powershell: async () => stream((await import("@codemirror/legacy-modes/mode/powershell")).powerShell),
  python: async () => (await import("@codemirror/lang-python")).python(),
  r: async () => stream((await import("@codemirror/legacy-modes/mode/r")).r),
  ruby: async () => stream((await import("@codemirror/legacy-modes/mode/ruby")).ruby),
  rust: async () => stream((await import("@codemirror/legacy-modes/mode/rust")).rust),
  sql: async () => stream((await import("@codemirror/legacy-modes/mode/sql")).standardSQL),
  swift: async () => stream((await import("@codemirror/legacy-modes/mode/swift")).swift),
  typescript: async () => (await script()).javascript({ jsx: true, typescript: true }),
  xml: async () => (await import("@codemirror/lang-html")).html(),
  yaml: async () => stream((await import("@codemirror/legacy-modes/mode/yaml")).yaml),
};

export async function loadSyntax(path: string): Promise<Extension | undefined> {
  const language = languageNamed(extensionOf(path));
  return language && SYNTAXES[language]?.();
}
