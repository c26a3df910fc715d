// Stands in for the `entities` package (see vite.config.ts), whose table of names would be a third of
// the parser's weight. The browser has the same table.

const ONE_ENTITY = /^&[a-z][a-z0-9]*;$/i;

export function decodeHTMLStrict(entity: string): string {
  if (!ONE_ENTITY.test(entity)) return entity;
  const page = new DOMParser().parseFromString(`<p>${entity}`, "text/html");
  const decoded = page.body.textContent ?? entity;
  // HTML also decodes a known prefix, as in "&copyright;", which Markdown must not.
  return decoded.length > 1 && decoded.endsWith(";") ? entity : decoded;
}
