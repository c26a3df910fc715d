/** What the desktop app gives the page. An installed app may be older or newer than this server. */
export interface DesktopShell {
  /** Pressing it comes back as a `stoa:open` event with its `id` and `path`. */
  notify(notification: { id?: string; title: string; text: string; path: string }): Promise<void>;
  setCount(count: number): Promise<void>;
}

/** Undefined in a browser. */
export const desktop = (globalThis as { stoaDesktop?: DesktopShell }).stoaDesktop;
