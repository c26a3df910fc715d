/** Whether a link leads each reader to their own machine. */
export function isLoopback(link: string): boolean {
  return /^(127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|(.+\.)?localhost\.?)$/.test(new URL(link).hostname);
}
