import { useMutation } from "@tanstack/react-query";
import { useLocation } from "wouter";
import { api, queryClient, type Schemas, unwrap } from "@/api";
import { sessionQuery } from "@/features/sessions/queries";
import { useChat } from "./context";
import type { Chat } from "./state/chat";
import type { Message } from "./state/reducer";

export const remember = (session: Schemas["Session"]) =>
  queryClient.setQueryData(sessionQuery(session.id).queryKey, session);

/** Sends a message again, perhaps with other words, in place of itself and all that followed. */
export function useResend(message: Message | undefined) {
  const { chat, goTo } = useChat();
  return useMutation({
    async mutationFn(text: string) {
      if (!message) return;
      // Not through the outbox: arriving hours later, it would remove what teammates had said since.
      await api.POST("/api/v1/sessions/{id}/messages", {
        params: { path: { id: chat.id }, header: { "Idempotency-Key": `replace-${message.id}` } },
        body: { text, replaces: message.id, attachment_ids: message.attachments.map(({ id }) => id) },
      });
      await chat.refresh();
      goTo();
    },
  });
}

export function useFork() {
  const { chat } = useChat();
  const [, navigate] = useLocation();
  return useMutation({
    mutationFn: (message_id: string) =>
      unwrap(
        api.POST("/api/v1/sessions/{id}/fork", { params: { path: { id: chat.id } }, body: { message_id } }),
      ),
    onSuccess(fork) {
      remember(fork);
      navigate(`/t/${fork.id}`);
    },
  });
}

export async function cancelRun(chat: Chat, id: string): Promise<void> {
  await api.POST("/api/v1/runs/{id}/cancel", { params: { path: { id } } });
  await chat.refresh();
}

export async function changeRun(chat: Chat, id: string, body: Schemas["RunPatch"]): Promise<void> {
  await api.PATCH("/api/v1/runs/{id}", { params: { path: { id } }, body });
  await chat.refresh();
}
