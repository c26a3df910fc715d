import { useCallback, useEffect, useRef, useState } from "react";
import { useLocationProperty } from "wouter/use-browser-location";
import type { Chat } from "./state/chat";
import type { Destination } from "./transcript/useScrollWindow";

export interface Navigation {
  /** Missing until there is something to show there. */
  destination: Destination | undefined;
  /** To a message, or without a number to the end. */
  goTo(number?: number): void;
}

/** `#m42` names a message, and `#m42&find=heron` also what to mark in it. */
function namedIn(hash: string): Destination | undefined {
  const digits = /^#m(\d{1,9})(&|$)/.exec(hash)?.[1];
  const words = new URLSearchParams(hash).getAll("find").filter(Boolean);
  return digits ? { number: Number(digits), words: words.length > 0 ? words : undefined } : undefined;
}

/** Whether Back or Forward led here. An entry that a link has just made has no such mark. */
const isRevisit = () => history.state?.wasRead === true;

/** Opens the chat where the reader left it after Back, or at the message that its address names, or at its end. */
export function useNavigation(chat: Chat): Navigation {
  const href = useLocationProperty(() => location.href);
  const holdsEnd = useCallback(() => chat.shown.get().isLoaded && !chat.shown.get().newerCursor, [chat]);
  const [start] = useState((): Destination => {
    const place = isRevisit() ? chat.place : undefined;
    return place ? { number: place.number, place } : (namedIn(location.hash) ?? {});
  });
  const [destination, setDestination] = useState(
    start.number === undefined && holdsEnd() ? start : undefined,
  );
  const wanted = useRef<Destination>(undefined);
  const lastNamed = useRef(location.hash);

  const go = useCallback(
    (next: Destination) => {
      wanted.current = next;
      if (next.number === undefined && holdsEnd()) setDestination(next);
      void chat.reach(next.number).then(() => wanted.current === next && setDestination(next));
    },
    [chat, holdsEnd],
  );
  useEffect(() => {
    const { hash } = new URL(href);
    const named = namedIn(hash);
    if (!wanted.current) go(start);
    // Opening a panel drops the number from the address, and Back returns it. Neither may move the reader.
    else if (named && !(isRevisit() && hash === lastNamed.current)) go(named);
    if (named) lastNamed.current = hash;
    history.replaceState({ ...history.state, wasRead: true }, "");
  }, [href, start, go]);
  return { destination, goTo: useCallback((number?: number) => go({ number }), [go]) };
}
