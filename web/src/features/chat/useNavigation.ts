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

/** Opens the chat at the message that its address names as `#m42`, or else at its end. */
export function useNavigation(chat: Chat): Navigation {
  const digits = /^#m(\d{1,9})$/.exec(useLocationProperty(() => location.hash))?.[1];
  const named = digits ? Number(digits) : undefined;
  const holdsEnd = useCallback(() => chat.shown.get().isLoaded && !chat.shown.get().newerCursor, [chat]);
  const [destination, setDestination] = useState<Destination | undefined>(
    named === undefined && holdsEnd() ? {} : undefined,
  );
  const wanted = useRef<Destination>(undefined);

  const goTo = useCallback(
    (number?: number) => {
      const next = { number };
      wanted.current = next;
      if (number === undefined && holdsEnd()) setDestination(next);
      void chat.reach(number).then(() => wanted.current === next && setDestination(next));
    },
    [chat, holdsEnd],
  );
  useEffect(() => {
    // Opening a panel drops the number from the address, and must not move the reader.
    if (named !== undefined || !wanted.current) goTo(named);
  }, [named, goTo]);
  return { destination, goTo };
}
