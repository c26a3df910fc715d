import { readFile } from "node:fs/promises";
import { type Plugin, transformWithOxc } from "vite";

/** Emits `sw.js` with the build's file names in it, so that every new build installs a new worker. */
export function serviceWorker(sourcePath: string): Plugin {
  return {
    name: "stoa:service-worker",
    apply: "build",
    enforce: "post",
    async generateBundle(_options, bundle) {
      const shell = new Set<string>();
      const addWithImports = (name: string) => {
        const file = bundle[name];
        if (file?.type !== "chunk" || shell.has(name)) return;
        shell.add(name);
        for (const styles of file.viteMetadata?.importedCss ?? []) shell.add(styles);
        file.imports.forEach(addWithImports);
      };
      for (const file of Object.values(bundle)) {
        // An entry that only imports the shared file is left out of the build.
        if (file.type === "chunk" && (file.isEntry || file.name === "shared")) addWithImports(file.fileName);
      }
      const assets = Object.keys(bundle).filter((name) => name.startsWith("assets/"));
      const { code } = await transformWithOxc(await readFile(sourcePath, "utf8"), sourcePath);
      const source = `const BUILD = ${JSON.stringify({ shell: [...shell], assets })};\n${code}`;
      this.emitFile({ type: "asset", fileName: "sw.js", source });
    },
  };
}
