import { readStored, writeStored } from "@/lib/storage";
import { appUrl, basePath } from "@/lib/urls";

const REFUSALS = new Map(
  Object.entries({
    expired: "That sign-in took too long, or was begun in another browser. Try again.",
    provider_failed:
      "The identity provider did not complete the sign-in. Try again, and tell an admin if it goes on failing.",
    no_email: "The identity provider gave no email address for you. Ask an admin to let it share yours.",
    unverified: "The identity provider has not verified your email address. Verify it there, and try again.",
    not_admitted:
      "Your account is not in a domain or a group that may use this Stoa. Ask an admin for access.",
    other_identity:
      "An account with your email address exists, and is not linked to you at the identity provider. If it is yours, sign in to it first. Otherwise ask an admin.",
    disabled: "Your account has been disabled. Ask an admin to enable it.",
  }),
);

const isPage = (value: unknown): value is string => typeof value === "string" && /^\/(?![/\\])/.test(value);

/** Leaves for the identity provider, to come back to `next`. */
export function beginSso(
  next = location.href.slice(location.origin.length + basePath().length) || "/",
): void {
  // A refusal comes back without it.
  writeStored("sso-next", next);
  location.assign(appUrl(`api/v1/auth/sso?${new URLSearchParams({ next })}`));
}

/** Where the last attempt would have ended. */
export const wantedPage = () => readStored("sso-next", isPage) ?? "/";

/** Why the server has sent this browser back, if it has. Anyone can write an address, so its words are never shown. */
export function ssoRefusal(): string | undefined {
  const code = new URLSearchParams(location.search).get("sso_error");
  return code === null ? undefined : (REFUSALS.get(code) ?? "Single sign-on did not work. Try again.");
}
