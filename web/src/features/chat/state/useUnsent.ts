import { useEffect } from "react";
import { discard, type Outgoing, outbox } from "@/features/events/outbox";
import { useStore } from "@/lib/store";
import type { Chat } from "./chat";
import type { ChatView } from "./view";

/** The person's messages to this chat that it does not show by itself yet. */
export function useUnsent(chat: Chat, userId: string, { messages, queue, runs }: ChatView): Outgoing[] {
  const mine = useStore(outbox).filter((it) => it.sessionId === chat.id && it.userId === userId);

  const acceptedKey = mine.find(({ runId }) => runId)?.key;
  useEffect(() => {
    if (acceptedKey) void chat.refresh().then(() => discard(acceptedKey));
  }, [chat, acceptedKey]);

  function hasArrived({ runId, text, after }: Outgoing) {
    if (runId) return runId in runs || messages.some((it) => it.run_id === runId);
    // Its events may come before the answer to the request, or in place of one.
    const isSaid = messages.some((it) => it.number > after && it.author_id === userId && it.text === text);
    return isSaid || queue.some((run) => run.user_id === userId && run.queued_text === text);
  }
  const onItsWay = mine.find((it) => !it.runId && !it.refusal);
  return mine.filter((it) => !((it.runId || it === onItsWay) && hasArrived(it)));
}
