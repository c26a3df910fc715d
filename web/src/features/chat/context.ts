import { useQuery } from "@tanstack/react-query";
import { createContext, use } from "react";
import type { Schemas } from "@/api";
import { usersQuery } from "@/features/users/queries";
import type { Store } from "@/lib/store";
import type { ResolvePath } from "@/markdown/links";
import type { Chat } from "./state/chat";
import type { Folds } from "./transcript/folds";

/** A message being edited. It is kept outside its row, which comes and goes as the chat scrolls. */
export interface Edit {
  id: string;
  text: string;
  /** The chat's last message when the editor opened, or when it last warned of newer ones. */
  lastSeen: number | undefined;
  wasShown?: boolean;
}

/** What every part of an open chat needs. */
export interface ChatScope {
  chat: Chat;
  me: Schemas["User"];
  /** False for a project's viewer, and in a subagent's transcript. */
  canWrite: boolean;
  /** Whether they may answer approvals and stop subagents. */
  canAnswer: boolean;
  /** The toolsets that they can call here. Null means all. */
  runnable: Schemas["Toolset"][] | null;
  /** Whether a run is unfinished. History cannot be rewritten meanwhile. */
  isBusy: boolean;
  folds: Store<Folds>;
  editing: Store<Edit | undefined>;
  resolvePath: ResolvePath;
  send(text: string, attachments?: Schemas["Attachment"][], steers?: boolean): void;
  /** For when the control that has the focus is about to go. */
  focusComposer(): void;
  /** Without a number, to the end, where the reader follows what arrives. */
  goTo(number?: number): void;
}

export const ChatContext = createContext<ChatScope | undefined>(undefined);

export function useChat(): ChatScope {
  const scope = use(ChatContext);
  if (!scope) throw new Error("This belongs inside a chat.");
  return scope;
}

/** The team is fetched only once somebody else has spoken. Imported messages have no author. */
export function useName(userId: string | null | undefined): string {
  const { me } = useChat();
  const isOther = Boolean(userId) && userId !== me.id;
  const { data: users } = useQuery({ ...usersQuery, enabled: isOther });
  if (!isOther) return userId ? me.name : "Someone";
  return users ? (users.find(({ id }) => id === userId)?.name ?? "A former member") : "A teammate";
}
