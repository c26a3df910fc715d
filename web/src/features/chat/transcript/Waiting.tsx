import { useMutation } from "@tanstack/react-query";
import { CircleAlert, Clock, Pencil, Target, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { messageOf } from "@/api";
import { looksLikeCommand } from "@/features/commands/commands";
import { discard, type Outgoing, sendAgain } from "@/features/events/outbox";
import { readDraft, writeDraft } from "@/lib/drafts";
import { Banner, Button, IconButton } from "@/ui";
import { cancelRun, changeRun } from "../actions";
import { draftKeyOf, trayOf } from "../composer/tray";
import { useChat } from "../context";
import type { Run } from "../state/reducer";
import { Bubble, Editor } from "./Request";
import styles from "./Transcript.module.css";

/** How the server begins the message of a goal's later turns. */
const GOAL_CONTINUATION = "[Continuing toward your standing goal]";

function addToDraft(userId: string, sessionId: string, text: string) {
  const key = draftKeyOf(userId, sessionId);
  if (text) writeDraft(key, [readDraft(key), text].filter(Boolean).join("\n\n"));
}

/** A message that the server holds until its turn. `isBehind` says that a run is under way before it. */
export function Queued({ run, isBehind, isGoalTurn }: { run: Run; isBehind: boolean; isGoalTurn: boolean }) {
  const { chat, me, canWrite } = useChat();
  const [isEditing, setIsEditing] = useState(false);
  const unsaved = useRef("");
  // Its turn may come while it is being edited, and the new words must not go with the editor.
  useEffect(() => () => addToDraft(me.id, chat.id, unsaved.current), [me.id, chat.id]);
  function closeEditor() {
    unsaved.current = "";
    setIsEditing(false);
  }
  const edit = useMutation({
    mutationFn: (text: string) => changeRun(chat, run.id, { text }),
    onSuccess: closeEditor,
  });
  const steer = useMutation({ mutationFn: () => changeRun(chat, run.id, { steers: !run.steers }) });
  const remove = useMutation({ mutationFn: () => cancelRun(chat, run.id) });
  const error = steer.error ?? remove.error;
  const text = run.queued_text ?? "";
  const isCommand = looksLikeCommand(text) || text.startsWith("Summarise this chat");
  const canChange = run.user_id === me.id && !isGoalTurn && !isCommand;
  if (text.startsWith(GOAL_CONTINUATION))
    return (
      <p className={styles.note}>
        <Target /> Next: another turn toward the goal
      </p>
    );
  return (
    <>
      <Bubble
        isWaiting={isBehind}
        authorId={run.user_id}
        text={text}
        attachments={run.queued_attachments}
        note={isBehind ? (run.steers ? "Steering" : "Queued") : "Starting"}
        actions={
          canWrite && (
            <>
              {canChange && isBehind && (
                <Button variant="ghost" size="small" busy={steer.isPending} onClick={() => steer.mutate()}>
                  {run.steers ? "Just queue" : "Steer now"}
                </Button>
              )}
              {canChange && (
                <IconButton
                  icon={Pencil}
                  label="Edit queued message"
                  size="small"
                  onClick={() => setIsEditing(true)}
                />
              )}
              <IconButton icon={X} label="Remove from queue" size="small" onClick={() => remove.mutate()} />
            </>
          )
        }
        editor={
          isEditing && (
            <Editor
              text={text}
              action="Save"
              saving={edit}
              onSave={edit.mutate}
              onCancel={closeEditor}
              onChange={(typed) => {
                unsaved.current = typed;
              }}
            />
          )
        }
      />
      {error && <Banner tone="danger">{messageOf(error)}</Banner>}
    </>
  );
}

/** A message that is still in this browser. */
export function Unsent({ message }: { message: Outgoing }) {
  const { key, userId, sessionId, text, attachments, refusal, runId } = message;
  const isStuck = !runId && Boolean(message.isDelayed || refusal);
  const isInDoubt = message.mayHaveArrived && !refusal;
  const Icon = refusal ? CircleAlert : Clock;
  function takeBack() {
    addToDraft(userId, sessionId, text);
    trayOf(draftKeyOf(userId, sessionId)).restore(attachments, sessionId);
    discard(key);
  }
  return (
    <>
      <Bubble
        isWaiting={isStuck}
        authorId={userId}
        text={text}
        attachments={attachments}
        note={
          isStuck ? (
            <>
              <Icon /> {isInDoubt ? "Not confirmed" : "Not sent"}
            </>
          ) : (
            "Sending"
          )
        }
        actions={
          isStuck &&
          !isInDoubt && (
            <Button variant="ghost" size="small" onClick={takeBack}>
              Take back
            </Button>
          )
        }
      />
      {refusal && (
        <Banner
          tone="danger"
          action={
            <Button size="small" onClick={() => sendAgain(key)}>
              Retry
            </Button>
          }
        >
          {refusal}
        </Banner>
      )}
    </>
  );
}
