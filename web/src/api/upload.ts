import { appUrl } from "@/lib/urls";
import { ApiError, unreachable } from "./errors";
import { fetchOnce, signOutForRedirect, withRenewal } from "./transport";

const PROBE_TIMEOUT_MS = 3000;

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
    request.onload = () => {
      // Unlike `fetch`, it cannot be kept from following a redirect.
      if (request.responseURL === new URL(url, document.baseURI).href) resolve(responseOf(request));
      else reject(signOutForRedirect());
    };
    request.onerror = () => explainFailure().then(reject);
    request.onabort = () => reject(signal?.reason ?? unreachable());
    signal?.addEventListener("abort", () => request.abort(), { once: true });
    request.send(body);
  });
}

/** A redirect to another origin looks like a lost network. A request that follows none can tell them apart. */
async function explainFailure(): Promise<ApiError> {
  const probe = new Request(appUrl("api/v1/me"), { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) });
  const outcome: unknown = await fetchOnce(probe).catch((error) => error);
  return outcome instanceof ApiError ? outcome : unreachable();
}

function responseOf(request: XMLHttpRequest): Response {
  const etag = request.getResponseHeader("etag");
  return new Response(request.responseText || null, {
    status: request.status,
    headers: etag ? { etag } : {},
  });
}
