declare global {
  /** What `installProbe` gives the page. */
  const probe: {
    /** The first element of this kind whose text starts so, once there is one. */
    find(selector: string, start?: string): Promise<HTMLElement>;
    /** The page's clock when the awaited paragraph reached the screen. */
    shownAt: Promise<number>;
    longTasks: number[];
  };
}

/** Runs in each new document, before the app. */
export function installProbe(awaited: string): void {
  const find = (selector: string, start = "") =>
    new Promise<HTMLElement>((resolve) => {
      function look() {
        const found = [...document.querySelectorAll<HTMLElement>(selector)].find((it) =>
          it.textContent.startsWith(start),
        );
        if (!found) return;
        changes.disconnect();
        resolve(found);
      }
      const changes = new MutationObserver(look);
      changes.observe(document, { childList: true, subtree: true });
      look();
    });

  void find("main p", awaited).then((paragraph) => paragraph.setAttribute("elementtiming", "awaited"));
  const shownAt = new Promise<number>((resolve) =>
    new PerformanceObserver((list) =>
      resolve(Math.max(...list.getEntries().map((it) => it.startTime))),
    ).observe({ type: "element" }),
  );
  const longTasks: number[] = [];
  new PerformanceObserver((list) => longTasks.push(...list.getEntries().map((it) => it.duration))).observe({
    type: "longtask",
  });
  Object.assign(window, { probe: { find, shownAt, longTasks } satisfies typeof probe });
}
