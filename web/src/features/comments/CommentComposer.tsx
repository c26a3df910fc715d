import { useMutation, useQuery } from "@tanstack/react-query";
import { MessageCircle } from "lucide-react";
import { type KeyboardEvent, useEffect, useId, useRef } from "react";
import { messageOf } from "@/api";
import { draftKeyOf } from "@/features/chat/composer/tray";
import { useFittedHeight } from "@/features/chat/composer/useFittedHeight";
import { mySettingsQuery } from "@/features/settings/queries";
import { useMe } from "@/features/users/useMe";
import { useDraft } from "@/lib/drafts";
import { hasMod, isComposing } from "@/lib/keyboard";
import { useIsTouch } from "@/lib/media";
import { Banner, Button } from "@/ui";
import styles from "./Comments.module.css";
import { addComment } from "./queries";
import { useMentions } from "./useMentions";

interface CommentComposerProps {
  sessionId: string;
  projectId: string;
  onSent(): void;
  onLeave(): void;
}

/** Takes the composer's place, and its text, so that words begun for the wrong reader need no retyping. */
export default function CommentComposer({ sessionId, projectId, onSent, onLeave }: CommentComposerProps) {
  const [text, setText] = useDraft(draftKeyOf(useMe().id, sessionId));
  const field = useRef<HTMLTextAreaElement>(null);
  const noteId = useId();
  const mentions = useMentions(field, text, setText, projectId);
  const isTouch = useIsTouch();
  const sendsOnEnter = useQuery(mySettingsQuery).data?.send_key !== "mod_enter";
  const sending = useMutation({
    mutationFn: (typed: string) => addComment(sessionId, typed),
    onSuccess(_, typed) {
      // What was typed during the wait is the start of the next one.
      setText((now) => (now.startsWith(typed) ? now.slice(typed.length).trimStart() : now));
      onSent();
    },
  });
  const isEmpty = !text.trim();
  const send = () => !isEmpty && !sending.isPending && sending.mutate(text);

  function onKeyDown(event: KeyboardEvent) {
    if (isComposing(event.nativeEvent)) return;
    if (mentions.takeKey(event)) return event.preventDefault();
    if (event.key === "Escape") return field.current?.closest("main")?.focus();
    const isPlainSend = sendsOnEnter && !isTouch && !event.shiftKey && !event.altKey;
    if (event.key !== "Enter" || !(hasMod(event) || isPlainSend)) return;
    event.preventDefault();
    send();
  }

  useFittedHeight(field, text);
  useEffect(() => {
    field.current?.focus();
    field.current?.setSelectionRange(field.current.value.length, field.current.value.length);
  }, []);

  return (
    <>
      {sending.error && (
        <Banner tone="danger" title="The comment was not sent." onDismiss={sending.reset}>
          {messageOf(sending.error)}
        </Banner>
      )}
      <div className={styles.composer}>
        <p id={noteId} className={styles.audience}>
          <MessageCircle /> For teammates. The agent won’t see it.
        </p>
        <textarea
          ref={field}
          {...mentions.field}
          aria-label="Comment"
          aria-describedby={noteId}
          dir="auto"
          rows={1}
          placeholder="Comment, or @ someone"
          className={styles.field}
          value={text}
          onChange={({ target }) => setText(target.value)}
          onKeyDown={onKeyDown}
        />
        {mentions.list}
        <div className={styles.buttons}>
          <Button variant="ghost" onClick={onLeave}>
            Back to the agent
          </Button>
          <Button
            variant="primary"
            disabled={isEmpty}
            busy={sending.isPending}
            // The focus, and a phone's keyboard, stay with the field.
            onMouseDown={(event) => event.preventDefault()}
            onClick={send}
          >
            Comment
          </Button>
        </div>
      </div>
    </>
  );
}
