// A `SKILL.md` and a path as the server reads them, in crates/core/src/skills.rs.

const FRONT_MATTER = /^\s*---[ \t]*\r?\n(?:.*\r?\n)*?(?:---|\.\.\.)[ \t]*(?:\r?\n|$)/;

export const hasFrontMatter = (text: string) => FRONT_MATTER.test(text);

/** The instructions, without the front matter. */
export const bodyOf = (text: string) => text.replace(FRONT_MATTER, "").trim();

/** A JSON string is a YAML one, and is safe whatever it holds. Plain words read better without the quotes. */
function scalar(typed: string): string {
  const text = typed.trim();
  const isPlain =
    /^\p{L}[\p{L}\p{N} ,.'()/-]*$/u.test(text) && !/^(true|false|null|yes|no|on|off|y|n)$/i.test(text);
  return isPlain ? text : JSON.stringify(text);
}

/** A whole `SKILL.md`. Instructions that are one already stay as they are. */
export function compose(parts: { name: string; description: string; instructions: string }): string {
  const { name, description, instructions } = parts;
  if (hasFrontMatter(instructions)) return instructions;
  return `---\nname: ${scalar(name)}\ndescription: ${scalar(description)}\n---\n\n${instructions.trim()}\n`;
}

export function tidyPath(typed: string): string {
  const path = typed
    .trim()
    .split(/[/\\]/)
    .filter((part) => part !== "" && part !== ".")
    .join("/");
  return path.toLowerCase() === "skill.md" ? "SKILL.md" : path;
}
