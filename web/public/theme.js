// Blocks the first paint, so that a chosen theme never flashes the other. src/lib/theme.ts writes the key.
try {
  const theme = JSON.parse(localStorage.getItem("stoa:theme"));
  if (theme === "light" || theme === "dark") document.documentElement.dataset.theme = theme;
} catch {
  // Without storage the theme follows the system.
}
