import { api } from "@/api";
import { deviceZone } from "@/lib/time";

/**
 * Saves the browser's zone for someone who has none, since the server would schedule for them in UTC. Waiting for
 * a click or a key keeps it out of the first load, and still comes before anything is asked of the agent.
 */
export function saveZoneOnFirstUse(): () => void {
  const listening = new AbortController();
  function save() {
    listening.abort();
    // The next visit tries again.
    api.PATCH("/api/v1/me/settings", { body: { timezone: deviceZone() } }).catch(() => {});
  }
  for (const type of ["click", "keydown"])
    addEventListener(type, save, { capture: true, signal: listening.signal });
  return () => listening.abort();
}
