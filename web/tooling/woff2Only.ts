import type { Plugin } from "vite";

/** Drops the WOFF and TrueType copies of KaTeX's fonts, which no supported browser would ask for. */
export function woff2Only(): Plugin {
  return {
    name: "stoa:woff2-only",
    enforce: "pre",
    transform(css, id) {
      if (!id.includes("/katex.min.css")) return null;
      return css.replace(/,url\([^)]+\.(woff|ttf)\) format\("\w+"\)/g, "");
    },
  };
}
