import katex from "katex";
import styleSheetUrl from "katex/dist/katex.min.css?url";

// Linked here, since an imported sheet would join the app's one and weigh on every first load.
await new Promise((onload, onerror) => {
  const link = document.createElement("link");
  document.head.append(Object.assign(link, { rel: "stylesheet", href: styleSheetUrl, onload, onerror }));
});

/** In ems. A formula may not draw a rule over the whole page. */
const MAX_SIZE = 20;

/** Draws a formula into an element, or its source if it is not valid. */
export function typeset(element: HTMLElement, tex: string, displayMode: boolean): void {
  try {
    // Untrusted, so \href, \includegraphics and the \html commands do nothing.
    katex.render(tex, element, { displayMode, trust: false, strict: "ignore", maxSize: MAX_SIZE });
  } catch {
    const source = document.createElement("code");
    source.textContent = tex;
    element.replaceChildren(source);
  }
}
