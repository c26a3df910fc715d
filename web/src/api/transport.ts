import { readStored, writeStored } from "@/lib/storage";
import { createStore } from "@/lib/store";
import { appUrl } from "@/lib/urls";
import { ApiError, errorFrom, unreachable } from "./errors";

const LOGIN_PATH = "api/v1/auth/login";
const REFRESH_PATH = "api/v1/auth/refresh";

/** Becomes true when the sign-in has ended and cannot be renewed, and false at the next sign-in. */
export const signedOut = createStore(false);

let renewal: Promise<boolean> | undefined;
let renewalCount = 0;
let issuedHereAt = 0;

function noteNewCookies() {
  issuedHereAt = Date.now();
  writeStored("cookies-issued", issuedHereAt);
}

/** When any tab last got new cookies, or 0 if that is not known. */
export function cookiesIssuedAt(): number {
  return readStored("cookies-issued", (value) => typeof value === "number") ?? issuedHereAt;
}

/** One try, with no renewal, and whatever its status. */
export async function fetchOnce(request: Request): Promise<Response> {
  let response: Response;
  try {
    response = await fetch(request, { redirect: "manual" });
  } catch (error) {
    throw request.signal.aborted ? error : unreachable();
  }
  if (response.type === "opaqueredirect") throw signOutForRedirect();
  return response;
}

/** The API never redirects. An access proxy does, to its own sign-in page. */
export function signOutForRedirect(): ApiError {
  signedOut.set(true);
  return new ApiError(401, "proxy_sign_in", "Your sign-in has ended. Reload the page to sign in again.");
}

async function renew(): Promise<boolean> {
  const headers = { "content-type": "application/json" };
  const response = await fetchOnce(
    new Request(appUrl(REFRESH_PATH), { method: "POST", headers, body: "{}" }),
  );
  // An outage is not a sign-out.
  if (!response.ok && response.status !== 401) throw await errorFrom(response);
  if (response.ok) {
    renewalCount += 1;
    noteNewCookies();
  }
  signedOut.set(!response.ok);
  return response.ok;
}

/** Gets new cookies, and says whether the sign-in goes on. Calls that overlap share one request. */
export function renewCookies(): Promise<boolean> {
  renewal ??= renew().finally(() => {
    renewal = undefined;
  });
  return renewal;
}

/** Sends, and on a 401 renews the cookies and sends once more. Requests that fail together share one renewal. */
export async function withRenewal(send: () => Promise<Response>): Promise<Response> {
  const countAtStart = renewalCount;
  let response = await send();
  if (response.status === 401) {
    const renewed = renewalCount === countAtStart ? renewCookies() : (renewal ?? true);
    if (await renewed) response = await send();
  }
  if (!response.ok) throw await errorFrom(response);
  return response;
}

/** `fetch` for the API, streams included. It throws an `ApiError` for anything but success. */
export async function apiFetch(request: Request): Promise<Response> {
  if (request.url !== appUrl(LOGIN_PATH)) return withRenewal(() => fetchOnce(request.clone()));
  // Here a 401 means a wrong password.
  const response = await fetchOnce(request);
  if (!response.ok) throw await errorFrom(response);
  noteNewCookies();
  signedOut.set(false);
  return response;
}
