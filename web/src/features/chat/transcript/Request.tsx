import { Pencil } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useState, useSyncExternalStore } from "react";
import { messageOf, type Schemas } from "@/api";
import { cx } from "@/lib/cx";
import { hasMod, isComposing } from "@/lib/keyboard";
import { Button, CopyButton, IconButton, TextArea, Time } from "@/ui";
import { useResend } from "../actions";
import { type Edit, useChat, useName } from "../context";
import type { Message } from "../state/reducer";
import { Attachments } from "./Attachments";
import styles from "./Request.module.css";

const FOLDED = { chars: 1500, lines: 16 };

interface BubbleProps {
  authorId: string | null;
  /** After the name: the time, or why it has none yet. */
  note: ReactNode;
  actions?: ReactNode;
  text: string;
  attachments: Schemas["Attachment"][];
  /** Not yet a part of the conversation. */
  isWaiting?: boolean;
  /** A search led here, so it starts unfolded. */
  isFound?: boolean;
  /** Takes the place of the text. */
  editor?: ReactNode;
}

/** What a person said, as they typed it. */
export function Bubble({
  authorId,
  note,
  actions,
  text,
  attachments,
  isWaiting,
  isFound,
  editor,
}: BubbleProps) {
  const name = useName(authorId);
  const [chosen, setIsWhole] = useState<boolean>();
  const isWhole = chosen ?? isFound ?? false;
  const start = text.slice(0, FOLDED.chars).split("\n", FOLDED.lines).join("\n");
  return (
    <article aria-label={`Message from ${name}`} className={styles.request}>
      <Attachments attachments={attachments} />
      {editor ||
        (text && (
          <div className={cx(styles.bubble, isWaiting && styles.waiting)}>
            <p dir="auto">{isWhole || start === text ? text : `${start}…`}</p>
            {start !== text && (
              <button
                type="button"
                aria-expanded={isWhole}
                className={styles.more}
                onClick={() => setIsWhole(!isWhole)}
              >
                {isWhole ? "Show less" : "Show all"}
              </button>
            )}
          </div>
        ))}
      {!editor && (
        <div className={styles.byline}>
          <span className={cx(styles.actions, !isWaiting && styles.quiet)}>{actions}</span>
          <span className={styles.author}>
            <b className="truncate">{name}</b> · {note}
          </span>
        </div>
      )}
    </article>
  );
}

export function Request({
  message,
  isFound,
  isCommand,
}: {
  message: Message;
  isFound: boolean;
  isCommand: boolean;
}) {
  const { chat, canWrite, isBusy, editing } = useChat();
  const isEditing = useSyncExternalStore(editing.subscribe, () => editing.get()?.id === message.id);
  return (
    <Bubble
      authorId={message.author_id}
      note={<Time value={message.created_at} />}
      text={message.text}
      attachments={message.attachments}
      actions={
        <>
          <CopyButton text={message.text} label="Copy message" size="small" />
          {canWrite && !isBusy && !isCommand && (
            <IconButton
              icon={Pencil}
              label="Edit message"
              data-unfolds
              size="small"
              onClick={() => editing.set({ id: message.id, text: message.text, lastSeen: chat.end })}
            />
          )}
        </>
      }
      isFound={isFound}
      editor={isEditing && <Rewriting message={message} />}
    />
  );
}

function Rewriting({ message }: { message: Message }) {
  const { editing, focusComposer } = useChat();
  const resend = useResend(message);
  const [opened] = useState(editing.get);
  const change = useCallback(
    (part: Partial<Edit>) => {
      const edit = editing.get();
      if (edit) editing.set({ ...edit, ...part });
    },
    [editing],
  );
  useEffect(() => change({ wasShown: true }), [change]);
  return (
    <Editor
      text={opened?.text ?? message.text}
      hint="Replaces this and all that follows."
      action="Send again"
      // Taking the focus would pull a reader who is only scrolling past.
      leavesFocus={opened?.wasShown}
      saving={resend}
      onChange={(text) => change({ text })}
      onSave={(text) => resend.mutate({ text, lastSeen: editing.get()?.lastSeen })}
      onCancel={() => {
        editing.set(undefined);
        focusComposer();
      }}
    />
  );
}

interface EditorProps {
  text: string;
  hint?: string;
  action: string;
  leavesFocus?: boolean;
  saving: { isPending: boolean; error: Error | null };
  onSave(text: string): void;
  onCancel(): void;
  onChange?(text: string): void;
}

function focusAtEnd(field: HTMLTextAreaElement | null) {
  field?.focus();
  field?.setSelectionRange(field.value.length, field.value.length);
}

export function Editor({
  hint,
  action,
  leavesFocus,
  saving,
  onSave,
  onCancel,
  onChange,
  ...initial
}: EditorProps) {
  const [text, setText] = useState(initial.text);
  return (
    <div className={styles.editor}>
      <TextArea
        ref={leavesFocus ? undefined : focusAtEnd}
        label="Your message"
        hideLabel
        hint={hint}
        error={saving.error ? messageOf(saving.error) : undefined}
        rows={Math.min(12, Math.max(3, text.split("\n").length))}
        value={text}
        onChange={({ target }) => {
          setText(target.value);
          onChange?.(target.value);
        }}
        onKeyDown={(event) => {
          if (isComposing(event.nativeEvent)) return;
          if (event.key === "Escape") onCancel();
          if (event.key === "Enter" && hasMod(event) && !saving.isPending) onSave(text);
        }}
      />
      <div className={styles.buttons}>
        <Button onClick={onCancel}>Cancel</Button>
        <Button variant="primary" busy={saving.isPending} onClick={() => onSave(text)}>
          {action}
        </Button>
      </div>
    </div>
  );
}
