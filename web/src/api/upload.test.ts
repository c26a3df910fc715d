import { beforeEach, expect, it, vi } from "vitest";
import { signedOut } from "./transport";
import { upload } from "./upload";

const file = { method: "PUT", url: "api/v1/file", body: new Blob(["four"]) } as const;

beforeEach(() => signedOut.set(false));

/** Each request gets the next answer, and status 0 fails it. Once they run out, a request hangs. */
function answerWith(...answers: { status: number; from?: string }[]) {
  class FakeRequest {
    upload: { onprogress?(event: object): void } = {};
    onload?: () => void;
    onabort?: () => void;
    onerror?: () => void;
    answer = answers.shift();
    status = this.answer?.status;
    responseURL = new URL(this.answer?.from ?? file.url, document.baseURI).href;
    responseText = "";
    open() {}
    getResponseHeader = () => '"v2"';
    abort = () => this.onabort?.();
    send() {
      this.upload.onprogress?.({ loaded: 1, total: 4 });
      if (this.status) this.onload?.();
      else if (this.answer) this.onerror?.();
    }
  }
  vi.stubGlobal("XMLHttpRequest", FakeRequest);
}

it("reports progress, and starts again after renewing the sign-in", async () => {
  answerWith({ status: 401 }, { status: 204 });
  vi.stubGlobal("fetch", async () => Response.json({}));
  const onProgress = vi.fn();
  const response = await upload({ ...file, onProgress });
  expect([response.status, response.headers.get("etag")]).toEqual([204, '"v2"']);
  expect(onProgress.mock.calls).toEqual([[0.25], [0.25]]);
});

it("can be cancelled", async () => {
  answerWith();
  const controller = new AbortController();
  const sending = upload({ ...file, signal: controller.signal });
  controller.abort("cancelled");
  await expect(sending).rejects.toBe("cancelled");
});

it("is signed out when a proxy redirects it to a page on the same origin", async () => {
  answerWith({ status: 200, from: "/proxy/login" });
  await expect(upload(file)).rejects.toMatchObject({ status: 401, code: "proxy_sign_in" });
  expect(signedOut.get()).toBe(true);
});

it.each([
  ["a redirect to another origin", async () => ({ type: "opaqueredirect" }), "proxy_sign_in"],
  ["a broken upload", async () => Response.json({}), "unreachable"],
  ["a lost network", () => Promise.reject(new TypeError("Failed to fetch")), "unreachable"],
])("recognises %s, though each is the same error to the browser", async (_, answer, code) => {
  answerWith({ status: 0 });
  vi.stubGlobal("fetch", answer);
  await expect(upload(file)).rejects.toMatchObject({ code });
  expect(signedOut.get()).toBe(code === "proxy_sign_in");
});
