import { infiniteQueryOptions, queryOptions } from "@tanstack/react-query";
import { ApiError, api, apiFetch, queryClient, unwrap } from "@/api";
import { unreachable } from "@/api/errors";
import { extensionOf } from "@/code/languages";
import { contentUrl, pathOf } from "./paths";
import { type DecodedText, decodeText } from "./text";

const PAGE_SIZE = 200;
const MAX_TEXT_BYTES = 2_000_000;
const MAX_MEDIA_BYTES = 50_000_000;
const IMAGE = /^(png|jpe?g|gif|webp|avif|bmp|ico)$/;

/** A change on the server's disk sends no event, so what comes back into view is fetched again. */
const ALWAYS_STALE = { staleTime: 0 };

export const folderQuery = (id: string, folder: string) =>
  infiniteQueryOptions({
    ...ALWAYS_STALE,
    queryKey: ["files", id, "folder", folder],
    queryFn: ({ pageParam: cursor, signal }) => {
      const query = { path: pathOf(folder), limit: PAGE_SIZE, cursor };
      return unwrap(api.GET("/api/v1/workspaces/{id}/files", { params: { path: { id }, query }, signal }));
    },
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next_cursor,
  });

interface Version {
  etag: string;
  /** Unknown behind a proxy that compresses. */
  bytes?: number;
}

export type TextFile = Version & DecodedText & { kind: "text" };
export type OpenedFile =
  | TextFile
  | (Version & { kind: "image" | "pdf" | "binary" | "large" })
  | { kind: "missing" | "folder"; etag?: undefined };

export const fileQuery = (id: string, path: string) =>
  queryOptions({
    ...ALWAYS_STALE,
    queryKey: ["files", id, "file", path],
    queryFn: ({ signal, queryKey }): Promise<OpenedFile> =>
      openFile(contentUrl(id, path), path, signal, queryClient.getQueryData(queryKey)),
  });

async function openFile(
  url: string,
  path: string,
  signal: AbortSignal,
  known?: OpenedFile,
): Promise<OpenedFile> {
  let response: Response;
  try {
    response = await apiFetch(new Request(url, { signal, cache: "no-store" }));
  } catch (error) {
    if (error instanceof ApiError && error.code === "not_found") return { kind: "missing" };
    if (error instanceof ApiError && error.code === "not_a_file") return { kind: "folder" };
    throw error;
  }
  const reader = response.body?.getReader();
  try {
    const etag = response.headers.get("etag") ?? "";
    if (known?.etag === etag) return known;
    const bytes = Number(response.headers.get("content-length")) || undefined;
    const extension = extensionOf(path).toLowerCase();
    const media = IMAGE.test(extension) ? "image" : extension === "pdf" ? "pdf" : undefined;
    if ((bytes ?? 0) > (media ? MAX_MEDIA_BYTES : MAX_TEXT_BYTES)) return { kind: "large", etag, bytes };
    if (media) return { kind: media, etag, bytes };

    const content = await readText(reader).catch(() => Promise.reject(unreachable()));
    if (!content) return { kind: "large", etag, bytes };
    const decoded = decodeText(content);
    return decoded ? { kind: "text", etag, bytes, ...decoded } : { kind: "binary", etag, bytes };
  } finally {
    // The headers were often all that was needed.
    reader?.cancel().catch(() => {});
  }
}

/** `undefined` as soon as it proves too long. */
async function readText(reader?: ReadableStreamDefaultReader<Uint8Array<ArrayBuffer>>) {
  const chunks: BlobPart[] = [];
  let length = 0;
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    length += chunk.value.length;
    if (length > MAX_TEXT_BYTES) return undefined;
    chunks.push(chunk.value);
  }
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}

export const refreshFiles = (workspaceId: string) =>
  queryClient.invalidateQueries({ queryKey: ["files", workspaceId] });
