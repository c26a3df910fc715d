import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import { Redirect, useLocation } from "wouter";
import { signedOut } from "@/api";
import { invalidateFor } from "@/features/events/invalidation";
import { onNotice, startStream } from "@/features/events/stream";
import { saveZoneOnFirstUse } from "@/features/settings/firstTimeZone";
import { mySettingsQuery } from "@/features/settings/queries";
import { meQuery } from "@/features/users/queries";
import { createStore, useStore } from "@/lib/store";
import { setTheme } from "@/lib/theme";
import { setTimeZone } from "@/lib/time";
import { useLoaded } from "@/lib/useLoaded";
import { FailedPage } from "@/shell";
import { hasLeft, startAfresh, tellOtherTabs } from "./leaving";
import { keepCookiesFresh } from "./renewal";

/** Behind a proxy that holds the stream back, the app must still appear. */
const MAX_STREAM_WAIT_MS = 1000;

const loadSignIn = () => import("./SignIn");

/** Whatever is fetched before the stream's first `resync` would have to be fetched again after it. */
export const mayFetch = createStore(false);

function followChanges(): () => void {
  const waiting = setTimeout(() => mayFetch.set(true), MAX_STREAM_WAIT_MS);
  const stopNotices = onNotice((notice) => (mayFetch.get() ? invalidateFor(notice) : mayFetch.set(true)));
  const stopStream = startStream();
  return () => {
    clearTimeout(waiting);
    stopNotices();
    stopStream();
  };
}

function useAppliedSettings(enabled: boolean) {
  const { data: settings } = useQuery({ ...mySettingsQuery, enabled });
  useEffect(() => {
    if (!settings) return;
    setTheme(settings.theme);
    setTimeZone(settings.timezone);
  }, [settings]);
  const lacksZone = enabled && settings?.timezone === null;
  useEffect(() => (lacksZone ? saveZoneOnFirstUse() : undefined), [lacksZone]);
}

/** Shows its children only to someone who has signed in, so for them `meQuery` always has data. */
export function SignInGate({ children }: { children: ReactNode }) {
  const [path] = useLocation();
  const isSignedOut = useStore(signedOut);
  // Unlike `useStore`, this draws in a later task, so the first screen's requests leave before that work.
  const [isReady, setIsReady] = useState(mayFetch.get);
  useEffect(() => mayFetch.subscribe(() => setIsReady(true)), []);
  const { data: me, error, refetch } = useQuery({ ...meQuery, enabled: !isSignedOut });
  const signIn = useLoaded(isSignedOut ? loadSignIn : undefined);

  const [firstId, setFirstId] = useState<string>();
  if (me && !firstId) setFirstId(me.id);
  const isOver = useStore(hasLeft) || (firstId !== undefined && firstId !== me?.id);
  const isSignedIn = me !== undefined && !isSignedOut && !isOver;

  // Single sign-on and links change the cookies before the page loads.
  useEffect(() => (firstId ? tellOtherTabs(firstId) : undefined), [firstId]);
  useEffect(() => (isOver ? startAfresh() : undefined), [isOver]);
  useEffect(() => (isSignedIn ? followChanges() : undefined), [isSignedIn]);
  useEffect(() => (isSignedIn ? keepCookiesFresh() : undefined), [isSignedIn]);
  useAppliedSettings(isSignedIn && isReady);

  if (isOver) return null;
  if (signIn.error) return <FailedPage error={signIn.error} />;
  if (!me && isSignedOut) return signIn.value && <signIn.value.SignedOutScreen />;
  if (!me) return error && <FailedPage error={error} onRetry={refetch} />;
  if (path === "/login" && !location.search.includes("sso_error=")) return <Redirect to="/" replace />;
  return (
    <>
      {isReady && children}
      {signIn.value && <signIn.value.SignInDialog email={me.email} />}
    </>
  );
}
