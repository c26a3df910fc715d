import { api } from "@/api";
import { clearDrafts } from "@/lib/drafts";
import { createStore } from "@/lib/store";
import { appUrl } from "@/lib/urls";

/** Set once the person whose data this tab holds has gone. The gate then shows nothing, and calls `startAfresh`. */
export const hasLeft = createStore(false);

const otherTabs = new BroadcastChannel(appUrl("sign-out"));
otherTabs.onmessage = () => hasLeft.set(true);

export async function signOut(): Promise<void> {
  await api.POST("/api/v1/auth/logout");
  otherTabs.postMessage(null);
  hasLeft.set(true);
}

/** Loading the page anew is the one sure way to empty every cache and store. */
export function startAfresh(): void {
  hasLeft.set(true);
  clearDrafts();
  location.replace(appUrl("login"));
}
