import { appUrl } from "@/lib/urls";

// A path is from the workspace's root. A place is the path of a file, or that of a folder with a slash
// after it; the root's is empty.

export const isFolder = (place: string) => place === "" || place.endsWith("/");
export const pathOf = (place: string) => place.replace(/\/$/, "");
export const nameOf = (place: string) => pathOf(place).split("/").at(-1) ?? "";

/** The place of the folder that holds it. */
export const parentOf = (place: string) => pathOf(place).replace(/[^/]*$/, "");

export const isWithin = (place: string, outer: string) =>
  isFolder(outer) ? place.startsWith(outer) : place === outer;

/** The folders that lead to it, from the top, without the root. */
export function ancestorsOf(place: string): string[] {
  const parent = parentOf(place);
  return parent ? [...ancestorsOf(parent), parent] : [];
}

/** Control characters are invisible, and those for direction can make `gnp.exe` read as `exe.png`. */
export const printable = (name: string) => name.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");

export function routeOf(workspaceId: string, place: string): string {
  const encoded = place.split("/").map(encodeURIComponent).join("/");
  return `/files${encoded && `/${encoded}`}?workspace=${workspaceId}`;
}

export function decodePath(encoded: string): string {
  try {
    return decodeURIComponent(encoded);
  } catch {
    return encoded;
  }
}

/** Where a relative link in the file at `from` leads. Nowhere, if that is outside the workspace. */
export function resolveLink(from: string, link: string): string | undefined {
  const target = decodePath(link.replace(/[?#].*/s, ""));
  const parts: string[] = [];
  for (const part of (target.startsWith("/") ? target : parentOf(from) + target).split("/")) {
    if (part === ".." && parts.pop() === undefined) return undefined;
    if (!["", ".", ".."].includes(part)) parts.push(part);
  }
  return parts.join("/");
}

export function contentUrl(workspaceId: string, path: string, more: Record<string, string> = {}): string {
  return appUrl(`api/v1/workspaces/${workspaceId}/content?${new URLSearchParams({ path, ...more })}`);
}

/** A folder comes as a zip. */
export function downloadUrl(workspaceId: string, place: string): string {
  if (!isFolder(place)) return contentUrl(workspaceId, place, { download: "true" });
  return appUrl(`api/v1/workspaces/${workspaceId}/archive?${new URLSearchParams({ path: pathOf(place) })}`);
}
