import { useCallback, useMemo, useState } from "react";
import type { Schemas } from "@/api";
import { post } from "@/features/events/outbox";
import { useMe } from "@/features/users/useMe";
import { useIsTouch } from "@/lib/media";
import { createStore } from "@/lib/store";
import styles from "./Chat.module.css";
import { useAgent } from "./composer/agent";
import type { ChatScope, Edit } from "./context";
import { pathResolver } from "./paths";
import { lastNumber } from "./state/reducer";

const NO_TOOLSETS: Schemas["Toolset"][] = [];

type Given = Pick<ChatScope, "chat" | "canAnswer" | "isBusy" | "folds" | "goTo">;

/** Makes the value of `ChatContext`. Every row is drawn again when it changes, so it seldom does. */
export function useScope(
  session: Schemas["Session"],
  { chat, canAnswer, isBusy, folds, goTo }: Given,
): ChatScope {
  const me = useMe();
  const canWrite = canAnswer && !session.parent_id;
  const { profile, toolsets } = useAgent(session);
  const runnable = canWrite && profile ? toolsets : NO_TOOLSETS;
  const [editing] = useState(() => createStore<Edit | undefined>(undefined));
  const send = useCallback(
    (text: string, attachments: Schemas["Attachment"][] = [], steers = false) => {
      const { stored, heard } = chat.shown.get();
      const after = Math.max(lastNumber(stored), lastNumber(heard));
      post({ userId: me.id, sessionId: chat.id, text, attachments, steers, after });
      goTo();
    },
    [chat, me.id, goTo],
  );
  const isTouch = useIsTouch();
  const focusComposer = useCallback(() => {
    // On touch the keyboard would cover the chat.
    if (!isTouch) document.querySelector<HTMLElement>(`.${styles.below} textarea`)?.focus();
  }, [isTouch]);
  const resolvePath = useMemo(() => pathResolver(session.workspace_id), [session.workspace_id]);
  return useMemo(
    () => ({
      chat,
      me,
      canWrite,
      canAnswer,
      runnable,
      isBusy,
      folds,
      editing,
      resolvePath,
      send,
      focusComposer,
      goTo,
    }),
    [chat, me, canWrite, canAnswer, runnable, isBusy, folds, editing, resolvePath, send, focusComposer, goTo],
  );
}
