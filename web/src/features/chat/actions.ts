import { useMutation } from "@tanstack/react-query";
import { useLocation } from "wouter";
import { ApiError, api, queryClient, type Schemas, unwrap } from "@/api";
import { sessionQuery } from "@/features/sessions/queries";
import { usersQuery } from "@/features/users/queries";
import { formatCount } from "@/lib/format";
import { confirm } from "@/ui";
import { useChat } from "./context";
import type { Chat } from "./state/chat";
import { lastNumber, type Message } from "./state/reducer";
import { viewOf } from "./state/view";

export const remember = (session: Schemas["Session"]) =>
  queryClient.setQueryData(sessionQuery(session.id).queryKey, session);

interface Resending {
  text: string;
  /** Nothing is replaced if the chat has gone on past this message. */
  lastSeen: number | undefined;
  /** What to ask even if nobody else's messages would go. */
  question?: Parameters<typeof confirm>[0];
}

async function questionAbout(lost: Message[]) {
  const users = await queryClient.fetchQuery(usersQuery);
  const authors = [...new Set(lost.map(({ author_id }) => author_id))];
  const names = authors.map((id) => users.find((user) => user.id === id)?.name ?? "a former member");
  return {
    title: "Replace what others wrote?",
    message: `${formatCount(lost.length, "message")} from ${new Intl.ListFormat("en").format(names)} will leave the chat, for everyone. To keep the chat as it is, fork instead.`,
    action: "Replace",
    danger: true,
  };
}

/** Sends a message again, perhaps with other words, in place of itself and all that followed. */
export function useResend(message: Message | undefined) {
  const { chat, me, editing, goTo, focusComposer } = useChat();
  return useMutation({
    async mutationFn({ text, lastSeen, question }: Resending) {
      if (!message) return;
      if (lastSeen === undefined) await chat.holdRest();
      const held = viewOf(chat.shown.get(), undefined).messages;
      const last_seen = lastSeen ?? lastNumber(held);
      // Words that are only sent again are not lost.
      const from = message.number + (text === message.text ? 1 : 0);
      const lost = held.filter(
        ({ role, origin, number, author_id }) =>
          role === "user" &&
          origin !== "files" &&
          number >= from &&
          number <= last_seen &&
          author_id &&
          author_id !== me.id,
      );
      const asked = lost.length > 0 ? await questionAbout(lost) : question;
      if (asked && !(await confirm(asked))) return;
      // Not through the outbox: hours later, it would no longer be what was meant.
      await api.POST("/api/v1/sessions/{id}/messages", {
        params: { path: { id: chat.id }, header: { "Idempotency-Key": `replace-${message.id}` } },
        body: {
          text,
          replaces: message.id,
          last_seen,
          attachment_ids: message.attachments.map(({ id }) => id),
        },
      });
      focusComposer();
      await chat.refresh();
      goTo();
    },
    async onError(error) {
      if (!(error instanceof ApiError && error.code === "unseen_messages")) return;
      await chat.refresh();
      const edit = editing.get();
      if (edit && edit.id === message?.id) editing.set({ ...edit, lastSeen: chat.end });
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
