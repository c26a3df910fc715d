import { queryClient } from "@/api";
import { mayFetch } from "@/features/auth/SignInGate";
import { expectSession } from "@/features/events/stream";
import { meQuery } from "@/features/users/queries";
import { basePath } from "@/lib/urls";
import { preload } from "@/lib/useLoaded";
import { loadChat } from "./routes";

/** Asks at once for what the first screen needs. Left to the components, each request would wait for the last. */
export function headStart(): void {
  void queryClient.prefetchQuery(meQuery);
  const chatId = /^\/t\/([\da-f-]{36})$/.exec(location.pathname.slice(basePath().length))?.[1];
  if (!chatId) return;
  expectSession(chatId);
  const allowed = new Promise<void>((resolve) => mayFetch.subscribe(resolve));
  Promise.all([preload(loadChat), allowed]).then(
    ([{ prefetchChat }]) => {
      // An address that names a message needs another part of the chat.
      if (!location.hash) prefetchChat(chatId);
    },
    // The screen asks again, and says what fails.
    () => {},
  );
}
