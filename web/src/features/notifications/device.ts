type Browser = Pick<Navigator, "userAgent" | "maxTouchPoints">;

// Each names those after it too, so the order matters.
const BROWSERS = { Edg: "Edge", OPR: "Opera", Firefox: "Firefox", Chrome: "Chrome" };
const SYSTEMS = {
  iPhone: "iPhone",
  Android: "Android",
  Windows: "Windows",
  CrOS: "ChromeOS",
  Macintosh: "Mac",
  Linux: "Linux",
};

const firstIn = (text: string, names: Record<string, string>) =>
  Object.entries(names).find(([sign]) => text.includes(sign))?.[1];

/** An iPad calls itself a Mac. */
const isIpad = ({ userAgent, maxTouchPoints }: Browser) =>
  userAgent.includes("iPad") || (userAgent.includes("Macintosh") && maxTouchPoints > 1);

/** Whether only an installed app may have push. */
export const isApple = (browser: Browser) => isIpad(browser) || browser.userAgent.includes("iPhone");

/** "Firefox on Android". */
export function deviceName(browser: Browser): string {
  const system = isIpad(browser) ? "iPad" : firstIn(browser.userAgent, SYSTEMS);
  const isSafari = isApple(browser) || system === "Mac";
  const name = firstIn(browser.userAgent, BROWSERS) ?? (isSafari ? "Safari" : "A browser");
  return system ? `${name} on ${system}` : name;
}

/** From base64url, which not every browser takes as it is. */
export const keyBytes = (key: string) =>
  Uint8Array.from(atob(key.replaceAll("-", "+").replaceAll("_", "/")), (letter) => letter.charCodeAt(0));
