import { cookiesIssuedAt, renewCookies } from "@/api/transport";

/** An access token lasts 15 minutes, and a hidden tab's timers may run only once a minute. */
const RENEW_AFTER_MS = 13 * 60_000;
const CHECK_EVERY_MS = 30_000;

function renewIfDue() {
  // After a failure the next check tries again.
  if (Math.abs(Date.now() - cookiesIssuedAt()) > RENEW_AFTER_MS) renewCookies().catch(() => {});
}

/** A call can renew and repeat itself, but an image or a download cannot. Returns a function that stops it. */
export function keepCookiesFresh(): () => void {
  const ended = new AbortController();
  const timer = setInterval(renewIfDue, CHECK_EVERY_MS);
  document.addEventListener("visibilitychange", () => document.hidden || renewIfDue(), ended);
  addEventListener("pageshow", (event) => event.persisted && renewIfDue(), ended);
  addEventListener("online", renewIfDue, ended);
  return () => {
    clearInterval(timer);
    ended.abort();
  };
}
