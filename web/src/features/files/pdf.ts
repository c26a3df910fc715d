// The build for older browsers, since the other needs this year's.
import { getDocument, type PDFPageProxy, PDFWorker, TextLayer } from "pdfjs-dist/legacy/build/pdf.mjs";
import ParserWorker from "pdfjs-dist/legacy/build/pdf.worker.mjs?worker";
import { apiFetch } from "@/api";

/** Phones refuse a canvas that is much larger. */
const MAX_PIXELS = 12_000_000;

/** The document lives, with a worker of its own, until `signal` aborts. */
export async function openPdf(url: string, signal: AbortSignal) {
  const data = await (await apiFetch(new Request(url, { signal }))).arrayBuffer();
  signal.throwIfAborted();
  const port = new ParserWorker();
  // The app's policy allows neither `eval` nor WebAssembly.
  const task = getDocument({
    data,
    worker: PDFWorker.create({ port }),
    isEvalSupported: false,
    useWasm: false,
  });
  signal.addEventListener("abort", () => task.destroy().finally(() => port.terminate()));
  const document = await task.promise;
  const { width, height } = (await document.getPage(1)).getViewport({ scale: 1 });
  return {
    pageCount: document.numPages,
    aspectRatio: width / height,
    draw: async (number: number, host: HTMLElement, drawing: AbortSignal) =>
      drawPage(await document.getPage(number), host, drawing),
  };
}

export type Pdf = Awaited<ReturnType<typeof openPdf>>;

/** Fills `host` with a picture of the page and, over it, text that can be selected and read out. */
async function drawPage(page: PDFPageProxy, host: HTMLElement, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  const natural = page.getViewport({ scale: 1 });
  const sharp = (host.clientWidth / natural.width) * Math.max(2, devicePixelRatio);
  const viewport = page.getViewport({
    scale: Math.min(sharp, Math.sqrt(MAX_PIXELS / natural.width / natural.height)),
  });
  const canvas = Object.assign(document.createElement("canvas"), {
    width: viewport.width,
    height: viewport.height,
  });
  const text = document.createElement("div");
  const picture = page.render({ canvas, viewport });
  signal.addEventListener("abort", () => picture.cancel());
  await picture.promise;
  await new TextLayer({
    textContentSource: await page.getTextContent(),
    container: text,
    viewport: natural,
  }).render();
  signal.throwIfAborted();
  host.style.aspectRatio = `${natural.width} / ${natural.height}`;
  const resizing = new ResizeObserver(() =>
    host.style.setProperty("--total-scale-factor", `${host.clientWidth / natural.width}`),
  );
  resizing.observe(host);
  signal.addEventListener("abort", () => resizing.disconnect());
  text.style.removeProperty("width");
  text.style.removeProperty("height");
  host.replaceChildren(canvas, text);
}
