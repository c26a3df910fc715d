import type { Schemas } from "@/api";

type Filter = Schemas["ToolFilter"];

export const isPattern = (entry: string) => entry.includes("*");

/** `*` stands for any text, as on the server. No regular expression, which many stars would make slow. */
function matches(entry: string, name: string): boolean {
  const [start = "", ...middle] = entry.split("*");
  const end = middle.pop();
  if (end === undefined) return entry === name;
  if (!name.startsWith(start)) return false;
  let rest = name.slice(start.length);
  for (const part of middle) {
    const at = rest.indexOf(part);
    if (at < 0) return false;
    rest = rest.slice(at + part.length);
  }
  return rest.endsWith(end);
}

export function isOffered({ include = [], exclude = [] }: Filter, name: string): boolean {
  const names = (entry: string) => matches(entry, name);
  return (include.length === 0 || include.some(names)) && !exclude.some(names);
}

/** The pattern that leaves a tool out, whatever else the filter says. */
export function excludingPattern({ exclude = [] }: Filter, name: string): string | undefined {
  return exclude.find((entry) => isPattern(entry) && matches(entry, name));
}

/** The filter with one tool switched. Patterns, and every other tool, stay as they are. */
export function withTool({ include = [], exclude = [] }: Filter, name: string, isOn: boolean): Filter {
  const without = (list: string[]) => list.filter((entry) => entry !== name);
  if (isOn) {
    const isIncluded = isOffered({ include }, name);
    return { include: isIncluded ? include : [...include, name], exclude: without(exclude) };
  }
  // An empty list would include everything, so its last name stays and is excluded instead.
  const narrowed = { include: without(include).length > 0 ? without(include) : include, exclude };
  return isOffered(narrowed, name) ? { ...narrowed, exclude: [...exclude, name] } : narrowed;
}
