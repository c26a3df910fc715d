import { useMutation, useQuery } from "@tanstack/react-query";
import { ArrowUp, MessageCircle, Mic, Plus, Square } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { useLocation } from "wouter";
import { messageOf } from "@/api";
import { type InNewChat, tryCommand } from "@/features/commands/commands";
import { Notice } from "@/features/commands/Notice";
import { useSuggestions } from "@/features/commands/Suggestions";
import { mySettingsQuery } from "@/features/settings/queries";
import { useMe } from "@/features/users/useMe";
import { cx } from "@/lib/cx";
import { useDictation } from "@/lib/dictation";
import { readDraft, useDraft, writeDraft } from "@/lib/drafts";
import { hasMod, isComposing, MOD_LABEL } from "@/lib/keyboard";
import { useIsPhone, useIsTouch } from "@/lib/media";
import { useStore } from "@/lib/store";
import { Banner, Button, IconButton } from "@/ui";
import styles from "./Composer.module.css";
import { TrayList, useFileDrop } from "./TrayList";
import { draftKeyOf, MAX_FILES, type Tray, trayOf } from "./tray";
import { useFittedHeight } from "./useFittedHeight";

export interface Written {
  text: string;
  tray: Tray;
  steers: boolean;
}

interface ComposerProps {
  /** Missing on the home page, where sending makes the chat. */
  sessionId?: string;
  /** Whether anything has been said in the chat. */
  hasBegun?: boolean;
  /** Once it resolves, the message is safe and the field is emptied. A chat that it made is opened. */
  onSend(written: Written): Promise<{ madeId: string } | undefined> | Promise<void>;
  /** On the home page, for the commands that need a chat to work in. */
  inNewChat?: InNewChat;
  onCommand?(hasStartedRun: boolean): void;
  /** Given while there is a run to stop. */
  onStop?(): void;
  onEditLast?(): void;
  /** Given in a project, where there are teammates to write to instead. */
  onComment?(): void;
  /** The model and the other choices. */
  children: ReactNode;
}

export function Composer({
  sessionId,
  hasBegun,
  onSend,
  inNewChat,
  onCommand,
  onStop,
  onEditLast,
  onComment,
  children,
}: ComposerProps) {
  const me = useMe();
  const draftKey = draftKeyOf(me.id, sessionId);
  const [text, setText] = useDraft(draftKey);
  const tray = trayOf(draftKey);
  const files = useStore(tray.files);
  const [note, setNote] = useState<{ text: string; tone?: "danger" }>();
  const field = useRef<HTMLTextAreaElement>(null);
  const chooser = useRef<HTMLInputElement>(null);
  const [, navigate] = useLocation();
  const [isTouch, isPhone] = [useIsTouch(), useIsPhone()];
  const sendsOnEnter = useQuery(mySettingsQuery).data?.send_key !== "mod_enter";
  const complain = (problem: string) => setNote({ text: problem, tone: "danger" });
  const dictation = useDictation({ text, onText: setText, onError: complain });
  const suggestions = useSuggestions(text, sessionId, (line) => {
    setText(line);
    field.current?.focus();
  });
  const isDropping = useFileDrop(attach);
  const isEmpty = !text.trim() && files.length === 0;

  const sending = useMutation({
    async mutationFn({ typed, steers }: { typed: string; steers: boolean }) {
      const outcome = files.length === 0 ? await tryCommand(typed.trim(), sessionId, inNewChat) : undefined;
      if (outcome === "declined") return;
      const sent = outcome ? undefined : await onSend({ text: typed.trimEnd(), tray, steers });
      const madeId = outcome?.open_session_id ?? sent?.madeId;
      // What was typed during the wait is the start of the next message.
      const now = readDraft(draftKey);
      const rest = now.startsWith(typed) ? now.slice(typed.length).trimStart() : now;
      setText(madeId ? "" : rest);
      if (outcome?.notice) setNote({ text: outcome.notice });
      if (madeId) {
        writeDraft(draftKeyOf(me.id, madeId), rest);
        // Someone who has gone elsewhere meanwhile stays there.
        if (field.current) navigate(`/t/${madeId}`);
      } else if (outcome) onCommand?.(outcome.run_id !== null);
    },
    onError: (error) => complain(messageOf(error)),
  });

  function send(steers: boolean) {
    if (isEmpty || sending.isPending) return;
    setNote(undefined);
    sending.mutate({ typed: text, steers });
  }

  function attach(added: File[]) {
    const room = MAX_FILES - files.length;
    if (added.length > room) complain(`A message can have ${MAX_FILES} files at most.`);
    tray.add(added.slice(0, room), sessionId);
  }

  /** To the page, where single keys work and Tab goes on from. */
  const leaveField = () => field.current?.closest("main")?.focus();

  function onKeyDown(event: KeyboardEvent) {
    if (isComposing(event.nativeEvent)) return;
    if (suggestions.takeKey(event)) return event.preventDefault();
    if (event.key === "Escape") return note ? setNote(undefined) : leaveField();
    if (event.key === "ArrowUp" && !text && onEditLast) {
      event.preventDefault();
      onEditLast();
    }
    const isPlainSend = sendsOnEnter && !isTouch && !event.shiftKey && !event.altKey;
    if (event.key !== "Enter" || !(hasMod(event) || isPlainSend)) return;
    event.preventDefault();
    send(onStop !== undefined && hasMod(event) && (sendsOnEnter || event.shiftKey));
  }

  useEffect(() => {
    // A draft is continued at its end.
    field.current?.setSelectionRange(field.current.value.length, field.current.value.length);
  }, []);
  useEffect(() => {
    // On touch the keyboard would cover the chat.
    if (!isTouch && !document.querySelector("dialog[open]")) field.current?.focus();
  }, [isTouch]);
  useFittedHeight(field, text);

  const steerKey = `${MOD_LABEL}+${sendsOnEnter ? "" : "Shift+"}Enter`;
  const whileBusy = isTouch ? "Queue a message" : `Queue a message, or steer with ${steerKey}`;
  return (
    <div className={styles.composer}>
      {note && (
        <Banner tone={note.tone} onDismiss={() => setNote(undefined)}>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard */}
          <div tabIndex={0} className={styles.noteText}>
            <Notice text={note.text} />
          </div>
        </Banner>
      )}
      <div className={cx(styles.box, isDropping && styles.dropping)}>
        <TrayList files={files} onRemove={(id) => tray.remove([id])} />
        <textarea
          ref={field}
          {...suggestions.field}
          aria-label="Message"
          dir="auto"
          rows={1}
          placeholder={
            isDropping
              ? "Drop to attach"
              : onStop
                ? whileBusy
                : hasBegun
                  ? "Reply"
                  : "Ask, or describe a task"
          }
          className={styles.field}
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={onKeyDown}
          onPaste={(event) => {
            const { files: pasted, types } = event.clipboardData;
            // Office programs put a picture of the text beside the text.
            if (pasted.length === 0 || (types.includes("text/plain") && types.includes("text/html"))) return;
            event.preventDefault();
            attach([...pasted]);
          }}
        />
        {suggestions.list}
        <div className={styles.tools}>
          <input
            ref={chooser}
            type="file"
            multiple
            hidden
            onChange={({ target }) => {
              attach([...(target.files ?? [])]);
              target.value = "";
            }}
          />
          <IconButton icon={Plus} label="Attach files" onClick={() => chooser.current?.click()} />
          <div className={styles.choices}>{children}</div>
          {onComment &&
            (isPhone ? (
              <IconButton icon={MessageCircle} label="Write a comment" onClick={onComment} />
            ) : (
              <Button variant="ghost" icon={MessageCircle} aria-label="Write a comment" onClick={onComment}>
                Comment
              </Button>
            ))}
          {dictation.supported && !(isPhone && onStop && !dictation.listening) && (
            <IconButton
              icon={Mic}
              label="Dictate"
              aria-pressed={dictation.listening}
              onClick={dictation.toggle}
            />
          )}
          {onStop && (
            <IconButton
              icon={Square}
              label="Stop"
              shortcut={`${MOD_LABEL} .`}
              variant="secondary"
              className={cx(styles.round, styles.stop)}
              onClick={() => {
                onStop();
                // The button is about to go. On touch the field would raise the keyboard.
                if (isTouch) leaveField();
                else field.current?.focus();
              }}
            />
          )}
          <IconButton
            icon={ArrowUp}
            label={onStop ? "Queue" : "Send"}
            variant="primary"
            className={styles.round}
            disabled={isEmpty}
            busy={sending.isPending}
            // The focus, and a phone's keyboard, stay with the field.
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => send(false)}
          />
        </div>
      </div>
    </div>
  );
}
