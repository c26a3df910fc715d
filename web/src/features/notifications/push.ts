import { ApiError, api, queryClient } from "@/api";
import { desktop } from "@/features/desktop/shell";
import { appUrl } from "@/lib/urls";
import { deviceName, isApple, keyBytes } from "./device";
import { choicesQuery } from "./queries";

/** Why this browser cannot receive pushes, if it cannot. */
export function obstacleToPush(): string | undefined {
  if (desktop) return "The desktop app needs no push: while it runs, it shows what is ticked under In app.";
  if (!isSecureContext) return "Push needs https, and this page was loaded over plain http.";
  if (!("serviceWorker" in navigator && "PushManager" in window && "Notification" in window)) {
    return isApple(navigator)
      ? "On an iPhone or iPad, install Stoa first: press Share, then Add to Home Screen, and open it from there."
      : "This browser, or this private window, does not support push.";
  }
  if (Notification.permission === "denied")
    return "Notifications are blocked for this site. Allow them in the browser's site settings.";
  return undefined;
}

/** Where pushes for this browser go. It is on only if the server lists that too, since signing out ends it there. */
export async function ownEndpoint(): Promise<string | null> {
  const registration = await navigator.serviceWorker?.getRegistration(appUrl(""));
  return (await registration?.pushManager?.getSubscription())?.endpoint ?? null;
}

const refusal = (message: string) => new ApiError(0, "push_unavailable", message);

async function subscribe(key: string): Promise<PushSubscription> {
  await navigator.serviceWorker.register(appUrl("sw.js"));
  const { pushManager } = await navigator.serviceWorker.ready;
  // One that is left over may be for another key, or for whoever used this browser before.
  await (await pushManager.getSubscription())?.unsubscribe();
  return pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: keyBytes(key) });
}

/** Call it straight from a press: Safari asks for permission only then. */
export async function turnPushOn(): Promise<void> {
  if ((await Notification.requestPermission()) !== "granted")
    throw refusal("The browser was not given permission to show notifications.");
  const { push_key } = await queryClient.ensureQueryData(choicesQuery);
  const subscription = await subscribe(push_key).catch(() => {
    throw refusal(
      "The browser could not reach its push service. It may be turned off in the browser's settings.",
    );
  });
  const { p256dh = "", auth = "" } = subscription.toJSON().keys ?? {};
  await api.POST("/api/v1/me/push-subscriptions", {
    body: { endpoint: subscription.endpoint, keys: { p256dh, auth }, name: deviceName(navigator) },
  });
}

export async function removeDevice({ id, endpoint }: { id: string; endpoint: string }): Promise<void> {
  await api.DELETE("/api/v1/me/push-subscriptions/{id}", { params: { path: { id } } });
  const registration = await navigator.serviceWorker?.getRegistration(appUrl(""));
  const own = await registration?.pushManager?.getSubscription();
  // The server sends nothing more, so it matters little if the push service cannot be told.
  if (own?.endpoint === endpoint) await own.unsubscribe().catch(() => {});
}
