import { unreachable } from "./errors";
import { withRenewal } from "./transport";

interface Upload {
  method: "PUT" | "POST";
  url: string;
  body: Blob | FormData;
  headers?: Record<string, string>;
  signal?: AbortSignal;
  /** From 0 to 1. */
  onProgress?(fraction: number): void;
}

/** Like `apiFetch`, but with progress, which `fetch` cannot report. */
export function upload(options: Upload): Promise<Response> {
  return withRenewal(() => sendOnce(options));
}

function sendOnce({ method, url, body, headers = {}, signal, onProgress }: Upload): Promise<Response> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open(method, url);
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    request.upload.onprogress = ({ loaded, total }) => total > 0 && onProgress?.(loaded / total);
    request.onload = () => resolve(responseOf(request));
    request.onerror = () => reject(unreachable());
    request.onabort = () => reject(signal?.reason ?? unreachable());
    signal?.addEventListener("abort", () => request.abort(), { once: true });
    request.send(body);
  });
}

function responseOf(request: XMLHttpRequest): Response {
  const etag = request.getResponseHeader("etag");
  return new Response(request.responseText || null, {
    status: request.status,
    headers: etag ? { etag } : {},
  });
}
