import { useMutation, useQuery } from "@tanstack/react-query";
import { Eye, MessageSquare } from "lucide-react";
import { api, messageOf, queryClient, type Schemas, unwrap } from "@/api";
import { approvalsQuery, isWaiting } from "@/features/approvals/queries";
import { type Comment, commentsQuery } from "@/features/comments/queries";
import { useCommenting } from "@/features/comments/useCommenting";
import { sessionQuery } from "@/features/sessions/queries";
import { useReading } from "@/features/sessions/reading";
import { useMe } from "@/features/users/useMe";
import { hasMod } from "@/lib/keyboard";
import { type Store, useStore } from "@/lib/store";
import { useKeyDown } from "@/lib/useKeyDown";
import { lazyPart } from "@/shell";
import { PageColumn } from "@/shell/Page";
import { Banner, EmptyState, SkeletonLines } from "@/ui";
import { cancelRun, remember } from "./actions";
import { BudgetNotice } from "./BudgetNotice";
import styles from "./Chat.module.css";
import type { Chosen } from "./composer/agent";
import { Choices } from "./composer/Choices";
import { Composer } from "./composer/Composer";
import { draftKeyOf } from "./composer/tray";
import { ChatContext } from "./context";
import { NoModel } from "./NoModel";
import { Announcement, FailedFetch } from "./notices";
import type { Chat } from "./state/chat";
import { useSettled } from "./state/useSettled";
import { useUnsent } from "./state/useUnsent";
import { useView } from "./state/view";
import { ChatApprovals } from "./transcript/CallLine";
import type { Folds } from "./transcript/folds";
import { isCommandTurn, turnsOf } from "./transcript/rows";
import { Transcript } from "./transcript/Transcript";
import { Queued, Unsent } from "./transcript/Waiting";
import type { Navigation } from "./useNavigation";
import { useScope } from "./useScope";

const Progress = lazyPart(() => import("./progress/Progress"));
const TaskActions = lazyPart(() => import("@/features/tasks/TaskActions"));
const CommentComposer = lazyPart(() => import("@/features/comments/CommentComposer"));
const NO_COMMENTS: Comment[] = [];

interface ConversationProps {
  chat: Chat;
  session: Schemas["Session"];
  navigation: Navigation;
  folds: Store<Folds>;
  /** Both are false until the person's role is known. */
  canAnswer: boolean;
  isViewer: boolean;
}

/** The transcript and the composer under it. */
export function Conversation({ chat, session, navigation, folds, canAnswer, isViewer }: ConversationProps) {
  const { destination, goTo } = navigation;
  const me = useMe();
  const state = useSettled(chat.shown);
  const failure = useStore(chat.failure);
  const view = useView(state);
  const unsent = useUnsent(chat, me.id, view);
  const stoppable = view.activeRunId ?? view.queue[0]?.id;
  const isBusy = stoppable !== undefined;
  const scope = useScope(session, { chat, canAnswer, isBusy, folds, goTo });
  const { canWrite, editing, send } = scope;
  const approvals = useQuery({ ...approvalsQuery(chat.id), enabled: session.needs_answer }).data;
  const waiting = (session.needs_answer && approvals?.filter(isWaiting)) || [];
  // A private chat may have them too, from its time in a project or on the board.
  const comments = useQuery({ ...commentsQuery(chat.id), enabled: !session.parent_id });
  const [isCommenting, setIsCommenting] = useCommenting(draftKeyOf(me.id, chat.id));
  const commentsIn = isCommenting && session.project_id;
  useReading(session, state.isLoaded);

  const stop = useMutation({ mutationFn: (runId: string) => cancelRun(chat, runId) });
  const choose = useMutation({
    mutationFn: (body: Partial<Chosen>) =>
      unwrap(api.PATCH("/api/v1/sessions/{id}", { params: { path: { id: chat.id } }, body })),
    onSuccess: remember,
    scope: { id: chat.id },
  });
  const onStop = canWrite && stoppable ? () => stop.mutate(stoppable) : undefined;
  useKeyDown((event) => event.key === "." && hasMod(event) && onStop?.());

  function editLast() {
    const last = view.messages.findLast(({ role, origin }) => role === "user" && origin !== "plugin");
    if (isBusy || state.newerCursor || last?.author_id !== me.id) return;
    if (last.origin || isCommandTurn(turnsOf(view.messages).at(-1) ?? [])) return;
    if (editing.get()?.id !== last.id) editing.set({ id: last.id, text: last.text, lastSeen: chat.end });
    goTo(last.number);
  }

  function afterCommand(hasStartedRun: boolean) {
    void queryClient.invalidateQueries(sessionQuery(chat.id));
    void chat.refresh();
    if (hasStartedRun) goTo();
  }

  const refused = [stop, choose].find(({ error }) => error);
  const isEmpty = view.messages.length + view.queue.length + unsent.length === 0 && !comments.data?.length;
  return (
    <ChatContext value={scope}>
      <div className={styles.transcript}>
        {!destination || (!state.isLoaded && isEmpty) ? (
          <PageColumn>
            <SkeletonLines count={5} className={styles.loading} />
          </PageColumn>
        ) : isEmpty ? (
          <EmptyState icon={MessageSquare} title={session.task_status ? "Not started" : "No messages yet"}>
            {canWrite && !session.task_status && "Write one below, or type / for commands."}
          </EmptyState>
        ) : (
          <Transcript
            state={state}
            view={view}
            comments={comments.data ?? NO_COMMENTS}
            destination={destination}
            onGoToEnd={() => goTo()}
          >
            {view.queue.map((run) => (
              <Queued
                key={run.id}
                run={run}
                isBehind={run.id !== stoppable}
                isGoalTurn={run.id === session.goal?.run_id}
              />
            ))}
            {unsent.map((message) => (
              <Unsent key={message.key} message={message} />
            ))}
          </Transcript>
        )}
      </div>
      <Announcement view={view} needsAnswer={session.needs_answer} />
      <PageColumn className={styles.below}>
        {failure && (
          <FailedFetch
            title="Messages could not be loaded."
            failure={failure}
            onRetry={() => chat.refresh()}
          />
        )}
        {comments.error && (
          <FailedFetch
            title="Comments could not be loaded."
            failure={comments.error}
            onRetry={comments.refetch}
          />
        )}
        {refused && (
          <Banner tone="danger" onDismiss={refused.reset}>
            {messageOf(refused.error)}
          </Banner>
        )}
        {waiting.length > 0 && state.isLoaded && (
          <ChatApprovals place="composer" waiting={waiting} canAnswer={canAnswer} />
        )}
        {(session.goal || session.todos.length > 0) && <Progress session={session} canWrite={canWrite} />}
        {session.task_status && <TaskActions id={chat.id} />}
        {isViewer && !session.parent_id && (
          <p className={styles.readOnly}>
            <Eye /> You can read this project’s chats, but not write in them.
          </p>
        )}
        {canWrite && <NoModel />}
        {canWrite && !commentsIn && <BudgetNotice session={session} />}
        {canWrite && commentsIn && (
          <CommentComposer
            sessionId={chat.id}
            projectId={commentsIn}
            onSent={() => goTo()}
            onLeave={() => setIsCommenting(false)}
          />
        )}
        {canWrite && !commentsIn && (
          <Composer
            sessionId={chat.id}
            hasBegun={!state.isLoaded || state.stored.length > 0}
            onSend={async ({ text, tray, steers }) => send(text, await tray.take(chat.id), steers)}
            onCommand={afterCommand}
            onStop={onStop}
            onEditLast={editLast}
            onComment={session.project_id ? () => setIsCommenting(true) : undefined}
          >
            <Choices
              value={{ ...session, ...(choose.isPending && choose.variables) }}
              sessionId={chat.id}
              goal={{
                current: session.goal,
                inChat: (start) => start(chat.id).then(() => afterCommand(true)),
              }}
              projectId={session.project_id}
              isBusy={isBusy}
              onChange={choose.mutate}
            />
          </Composer>
        )}
      </PageColumn>
    </ChatContext>
  );
}
