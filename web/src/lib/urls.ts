/** The full address of a path under the app's root, which may itself be a sub-path of the site. */
export function appUrl(path: string): string {
  return new URL(`./${path.replace(/^\/+/, "")}`, document.baseURI).href;
}

/** The app's root without its last slash: "" or "/stoa". */
export function basePath(): string {
  return new URL(appUrl("")).pathname.slice(0, -1);
}
