import { expect, it, vi } from "vitest";
import { upload } from "./upload";

const file = { method: "PUT", url: "api/v1/file", body: new Blob(["four"]) } as const;

/** Each request gets the next status; once they run out, a request hangs. */
function answerWith(...statuses: number[]) {
  class FakeRequest {
    upload: { onprogress?(event: object): void } = {};
    onload?: () => void;
    onabort?: () => void;
    status = statuses.shift();
    responseText = "";
    open() {}
    getResponseHeader = () => '"v2"';
    abort = () => this.onabort?.();
    send() {
      this.upload.onprogress?.({ loaded: 1, total: 4 });
      if (this.status) this.onload?.();
    }
  }
  vi.stubGlobal("XMLHttpRequest", FakeRequest);
}

it("reports progress, and starts again after renewing the sign-in", async () => {
  answerWith(401, 204);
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
