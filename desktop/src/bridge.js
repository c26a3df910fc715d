// Runs before each page's own scripts. The other end is web/src/features/desktop/shell.ts.
Object.defineProperty(globalThis, "stoaDesktop", {
  value: Object.freeze({
    /** @param {object} notification */
    notify: (notification) => __TAURI_INTERNALS__.invoke("notify", notification),
    /** @param {number} count */
    setCount: (count) => __TAURI_INTERNALS__.invoke("set_count", { count }),
  }),
});
