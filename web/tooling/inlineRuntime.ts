import { basename } from "node:path";
import type { Plugin } from "vite";

const EXPORTS = /export\{([^}]*)\};?\s*$/;
const ALIAS = /([\w$]+) as ([\w$]+)/g;

/** Rolldown puts its half a kilobyte of helpers in a file of their own. A copy in each user costs less than that request. */
export function inlineRuntime(): Plugin {
  return {
    name: "stoa:inline-runtime",
    apply: "build",
    generateBundle: {
      // Before Vite writes the page and works out what each import should preload.
      order: "pre",
      handler(_options, bundle) {
        const chunks = Object.values(bundle).filter((file) => file.type === "chunk");
        const runtime = chunks.find(({ name }) => name === "rolldown-runtime");
        if (!runtime) return;
        const body = runtime.code.replace(EXPORTS, (_, list) => `return{${list.replace(ALIAS, "$2:$1")}}`);
        const statement = new RegExp(`import\\{([^}]*)\\}from"\\./${basename(runtime.fileName)}";`);
        for (const chunk of chunks.filter(({ code }) => statement.test(code))) {
          chunk.code = chunk.code.replace(
            statement,
            (_, list) => `var{${list.replace(ALIAS, "$1:$2")}}=(()=>{${body}})();`,
          );
          chunk.imports = chunk.imports.filter((name) => name !== runtime.fileName);
        }
      },
    },
  };
}
