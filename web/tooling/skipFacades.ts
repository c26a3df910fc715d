import { basename } from "node:path";
import type { Plugin } from "vite";

const FACADE = /^export\{([^}]+)\}from"(\.\/[^"]+)";\s*$/;

/**
 * A screen that was put in a named chunk leaves a file that only passes on its exports, and costs a
 * request. This has its importers go to the chunk itself.
 */
export function skipFacades(): Plugin {
  return {
    name: "stoa:skip-facades",
    apply: "build",
    generateBundle: {
      // Before Vite works out what each import should preload.
      order: "pre",
      handler(_options, bundle) {
        const chunks = Object.values(bundle).filter((file) => file.type === "chunk");
        for (const { code, fileName } of chunks) {
          const [, list, target] = FACADE.exec(code) ?? [];
          if (!list) continue;
          const exports = list.replace(
            /([\w$]+)(?: as ([\w$]+))?/g,
            (_, inner, outer) => `${outer ?? inner}:m.${inner}`,
          );
          const direct = `import("${target}").then(m=>({${exports}}))`;
          for (const importer of chunks.filter((it) => it.dynamicImports.includes(fileName)))
            importer.code = importer.code.replaceAll(`import(\`./${basename(fileName)}\`)`, () => direct);
        }
      },
    },
  };
}
