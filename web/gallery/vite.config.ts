import { mergeConfig, type Plugin } from "vite";
import app from "../vite.config.ts";

const galleryEntry: Plugin = {
  name: "stoa:gallery-entry",
  transformIndexHtml: { order: "pre", handler: (html) => html.replace("/src/main.tsx", "/gallery/main.tsx") },
};

/** The app's own page and build, with the gallery in place of its screens. */
export default mergeConfig(app, { plugins: [galleryEntry] });
