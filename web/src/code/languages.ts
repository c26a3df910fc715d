/** Other names and file extensions of each language. Its own name is the highlighter's. */
const ALIASES = {
  bash: "sh shell zsh console",
  c: "h",
  cpp: "c++ cc cxx hpp",
  csharp: "cs c#",
  css: "scss less",
  diff: "patch",
  dockerfile: "docker containerfile",
  go: "golang",
  ini: "toml cfg conf env properties",
  java: "",
  javascript: "js jsx mjs cjs",
  json: "jsonc jsonl json5 webmanifest",
  kotlin: "kt kts",
  lua: "",
  makefile: "make mk",
  markdown: "md mdx",
  php: "",
  powershell: "ps1 pwsh",
  python: "py pyi",
  r: "",
  ruby: "rb",
  rust: "rs",
  sql: "psql postgresql",
  swift: "",
  typescript: "ts tsx mts cts",
  xml: "html htm svg vue xhtml",
  yaml: "yml",
};

export type Language = keyof typeof ALIASES;

const BY_NAME = new Map(
  Object.entries(ALIASES).flatMap(([language, aliases]) =>
    `${language} ${aliases}`
      .trim()
      .split(" ")
      .map((name) => [name, language as Language] as const),
  ),
);

/** From a fence's label or a file's extension. */
export function languageNamed(name: string): Language | undefined {
  return BY_NAME.get(name.toLowerCase());
}

/** The extension, or the whole name of a file such as `Makefile`. */
export function extensionOf(path: string): string {
  return path.split(/[./]/).at(-1) ?? "";
}
