import { useMediaQuery, watchMedia } from "./media";
import { readStored, writeStored } from "./storage";
import { createStore, useStore } from "./store";

export type Theme = "system" | "light" | "dark";

const SYSTEM_IS_DARK = "(prefers-color-scheme: dark)";
const isOverride = (value: unknown) => value === "light" || value === "dark";
const chosen = createStore<Theme>(readStored("theme", isOverride) ?? "system");

function applyTheme() {
  const root = document.documentElement;
  if (chosen.get() === "system") delete root.dataset.theme;
  else root.dataset.theme = chosen.get();
  const browserBars = document.querySelector('meta[name="theme-color"]');
  browserBars?.setAttribute("content", getComputedStyle(root).backgroundColor);
}

/** Also leaves a copy in this browser, which public/theme.js reads before the next first paint. */
export function setTheme(theme: Theme): void {
  writeStored("theme", theme);
  chosen.set(theme);
  applyTheme();
}

export function followSystemTheme(): void {
  applyTheme();
  watchMedia(SYSTEM_IS_DARK).subscribe(applyTheme);
}

export const useTheme = () => useStore(chosen);

/** For what cannot use the colour tokens, such as a drawn diagram. */
export function useIsDark(): boolean {
  const theme = useTheme();
  const systemIsDark = useMediaQuery(SYSTEM_IS_DARK);
  return theme === "system" ? systemIsDark : theme === "dark";
}
