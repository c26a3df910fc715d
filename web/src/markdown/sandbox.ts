import { appUrl } from "@/lib/urls";

/**
 * Points a new frame at public/frame.html and has it show `html`, which may then run scripts but has no
 * origin, no storage and no network. `port` is passed on to the document in a `message` event.
 */
export function showInSandbox(frame: HTMLIFrameElement, html: string, port?: MessagePort): void {
  frame.setAttribute("sandbox", "allow-scripts");
  frame.addEventListener(
    "load",
    // A frame without an origin cannot be addressed by one.
    () => frame.contentWindow?.postMessage({ html, title: frame.title }, "*", port ? [port] : []),
    { once: true },
  );
  frame.src = appUrl("frame.html");
}
