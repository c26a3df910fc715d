import { api, queryClient, signedOut } from "@/api";
import { meQuery } from "@/features/users/queries";
import { clearDrafts } from "@/lib/drafts";
import { createStore } from "@/lib/store";
import { appUrl } from "@/lib/urls";

/** Set once the person whose data this tab holds has gone. The gate then shows nothing, and calls `startAfresh`. */
export const hasLeft = createStore(false);

/** Tabs share their cookies, so each tells the others whose they now are. */
const otherTabs = new BroadcastChannel(appUrl("person"));
otherTabs.onmessage = ({ data: personId }: MessageEvent<string | null>) => {
  const me = queryClient.getQueryData(meQuery.queryKey);
  if (me && me.id !== personId) hasLeft.set(true);
  else if (personId) signedOut.set(false);
};

export const tellOtherTabs = (personId: string | null) => otherTabs.postMessage(personId);

export async function signOut(): Promise<void> {
  await api.POST("/api/v1/auth/logout");
  tellOtherTabs(null);
  hasLeft.set(true);
}

/** Loading the page anew is the one sure way to empty every cache and store. */
export function startAfresh(): void {
  hasLeft.set(true);
  clearDrafts();
  location.replace(appUrl("login"));
}
