import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { messageOf } from "@/api";
import { draftKeyOf } from "@/features/chat/composer/tray";
import { useMentions } from "@/features/comments/useMentions";
import { useMe } from "@/features/users/useMe";
import { useDraft } from "@/lib/drafts";
import { newId } from "@/lib/ids";
import { hasMod, isComposing } from "@/lib/keyboard";
import { Button, TextArea } from "@/ui";
import { refreshInbox, useItemAction } from "./actions";
import styles from "./Items.module.css";
import type { InboxItem } from "./queries";

/** What is being written in a row. It is a draft, so it is still there after a look at the chat. */
export function useNote(item: InboxItem) {
  const [text, setText] = useDraft(draftKeyOf(useMe().id, `inbox:${item.id}`));
  const [state, setState] = useState<"closed" | "kept" | "opened">(text ? "kept" : "closed");
  return {
    text,
    setText,
    isOpen: state !== "closed",
    wantsFocus: state === "opened",
    open(start = "") {
      setText((kept) => kept || start);
      setState("opened");
    },
    close: () => setState("closed"),
  };
}

interface NoteFormProps {
  note: ReturnType<typeof useNote>;
  label: string;
  action: string;
  /** Whose members `@` offers. */
  projectId?: string | null;
  /** The key stays the same for as long as the text does. */
  send(text: string, key: string): Promise<unknown>;
}

export function NoteForm({ note, label, action, projectId, send }: NoteFormProps) {
  const field = useRef<HTMLTextAreaElement>(null);
  const mentions = useMentions(field, note.text, note.setText, projectId);
  const [key, setKey] = useState(newId);
  const sending = useItemAction(() => send(note.text, key).then(refreshInbox).then(discard));
  const isEmpty = !note.text.trim();
  useEffect(() => {
    if (!note.wantsFocus) return;
    field.current?.focus();
    field.current?.setSelectionRange(field.current.value.length, field.current.value.length);
  }, [note.wantsFocus]);

  function close() {
    field.current?.closest("li")?.querySelector<HTMLElement>("[data-row]")?.focus();
    note.close();
  }

  // A quick agent has its task back in review before the row has gone.
  function discard() {
    note.setText("");
    close();
  }

  function onKeyDown(event: KeyboardEvent) {
    if (isComposing(event.nativeEvent)) return;
    if (mentions.takeKey(event)) event.preventDefault();
    else if (event.key === "Escape") close();
    else if (event.key === "Enter" && hasMod(event) && !isEmpty) sending.run();
  }

  return (
    <>
      <div className={styles.note}>
        <TextArea
          ref={field}
          {...mentions.field}
          label={label}
          hideLabel
          placeholder={label}
          dir="auto"
          rows={2}
          error={sending.error && messageOf(sending.error)}
          value={note.text}
          onChange={({ target }) => {
            note.setText(target.value);
            setKey(newId());
          }}
          onKeyDown={onKeyDown}
        />
        {mentions.list}
      </div>
      <Button
        variant="primary"
        disabled={isEmpty && !sending.isPending}
        busy={sending.isPending}
        onClick={sending.run}
      >
        {action}
      </Button>
      <Button variant="ghost" onClick={discard}>
        Cancel
      </Button>
    </>
  );
}
