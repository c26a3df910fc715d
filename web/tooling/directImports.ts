import { readFile } from "node:fs/promises";
import type { Plugin } from "vite";

const NAMED_IMPORT = /^import \{([^}]*)\} from "([^"]+)";/gm;
const RE_EXPORT = /^export \{([^}]*)\} from ["']([^"']+)["'];/gm;

/** `a as b, c` becomes `[["a", "b"], ["c", "c"]]`. */
function namesIn(list: string): [string, string][] {
  return list.split(",").flatMap((entry) => {
    const [inner, outer] = entry.trim().split(" as ");
    return inner ? [[inner, outer ?? inner]] : [];
  });
}

/** For each name that an index passes on, its file and what it is called there. */
async function readIndex(path: string) {
  const origins = new Map<string, { name: string; file: string }>();
  for (const [, list = "", file = ""] of (await readFile(path, "utf8")).matchAll(RE_EXPORT))
    for (const [name, exported] of namesIn(list)) origins.set(exported, { name, file });
  return origins;
}

/** Imports past these indexes, through which a file that wants one icon would seem to need them all. */
export function directImports(indexes: string[]): Plugin {
  const read = new Map<string, ReturnType<typeof readIndex>>();
  return {
    name: "stoa:direct-imports",
    apply: "build",
    // By now types are gone and each import is on one line.
    enforce: "post",
    async transform(code, id) {
      if (!/\.tsx?$/.test(id)) return null;
      let changed = code;
      for (const [statement, list = "", source = ""] of code.matchAll(NAMED_IMPORT)) {
        const index = indexes.includes(source) && (await this.resolve(source, id))?.id;
        if (!index) continue;
        if (!read.has(index)) read.set(index, readIndex(index));
        const origins = await read.get(index);
        const imports = namesIn(list).map(async ([wanted, local]) => {
          const origin = origins?.get(wanted) ?? this.error(`${source} does not pass on ${wanted}.`);
          const file = await this.resolve(origin.file, index);
          return `import { ${origin.name} as ${local} } from ${JSON.stringify(file?.id)};`;
        });
        const direct = (await Promise.all(imports)).join("");
        changed = changed.replace(statement, () => direct);
      }
      return { code: changed, map: null };
    },
  };
}
