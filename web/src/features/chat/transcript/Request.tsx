import { Pencil } from "lucide-react";
import { type ReactNode, useState } from "react";
import { messageOf, type Schemas } from "@/api";
import { cx } from "@/lib/cx";
import { hasMod, isComposing } from "@/lib/keyboard";
import { useStore } from "@/lib/store";
import { Button, CopyButton, IconButton, TextArea, Time } from "@/ui";
import { useResend } from "../actions";
import { useChat, useName } from "../context";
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
  /** Takes the place of the text. */
  editor?: ReactNode;
}

/** What a person said, as they typed it. */
export function Bubble({ authorId, note, actions, text, attachments, isWaiting, editor }: BubbleProps) {
  const name = useName(authorId);
  const [isWhole, setIsWhole] = useState(false);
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
      <div className={styles.byline}>
        {!editor && <span className={cx(styles.actions, !isWaiting && styles.quiet)}>{actions}</span>}
        <span className={styles.author}>
          <b className="truncate">{name}</b> {note}
        </span>
      </div>
    </article>
  );
}

export function Request({ message }: { message: Message }) {
  const { canWrite, isBusy, editing } = useChat();
  const isEditing = useStore(editing) === message.id;
  const resend = useResend(message);
  return (
    <Bubble
      authorId={message.author_id}
      note={<Time value={message.created_at} />}
      text={message.text}
      attachments={message.attachments}
      actions={
        <>
          <CopyButton text={message.text} label="Copy message" size="small" />
          {canWrite && !isBusy && (
            <IconButton
              icon={Pencil}
              label="Edit message"
              data-unfolds
              size="small"
              onClick={() => editing.set(message.id)}
            />
          )}
        </>
      }
      editor={
        isEditing && (
          <Editor
            text={message.text}
            hint="Replaces this and all that follows."
            action="Send again"
            saving={resend}
            onSave={resend.mutate}
            onCancel={() => editing.set(undefined)}
          />
        )
      }
    />
  );
}

interface EditorProps {
  text: string;
  hint?: string;
  action: string;
  saving: { isPending: boolean; error: Error | null };
  onSave(text: string): void;
  onCancel(): void;
  onChange?(text: string): void;
}

function focusAtEnd(field: HTMLTextAreaElement | null) {
  field?.focus();
  field?.setSelectionRange(field.value.length, field.value.length);
}

export function Editor({ hint, action, saving, onSave, onCancel, onChange, ...initial }: EditorProps) {
  const [text, setText] = useState(initial.text);
  return (
    <div className={styles.editor}>
      <TextArea
        ref={focusAtEnd}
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
