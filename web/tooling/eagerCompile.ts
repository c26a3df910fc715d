import type { Plugin } from "vite";

const FIRST_LOAD = ["shared", "home", "chat"];

/**
 * Has V8 compile all of the first load's functions while they download, off the main thread. Otherwise it
 * stops to compile each at its first call, and most of them are called before the first paint.
 */
export function eagerCompile(): Plugin {
  return {
    name: "stoa:eager-compile",
    apply: "build",
    generateBundle: {
      // The hint counts only above all code, and Vite puts its list of preloads there.
      order: "post",
      handler(_options, bundle) {
        for (const file of Object.values(bundle))
          if (file.type === "chunk" && FIRST_LOAD.includes(file.name))
            file.code = `//# allFunctionsCalledOnLoad\n${file.code}`;
      },
    },
  };
}
