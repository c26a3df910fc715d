import { useQuery } from "@tanstack/react-query";
import {
  Archive,
  Bot,
  ChevronsDownUp,
  ChevronsUpDown,
  FileDiff,
  FolderOpen,
  SquareKanban,
  X,
} from "lucide-react";
import { useEffect, useState } from "react";
import { Link, useParams } from "wouter";
import { ApiError, type Schemas } from "@/api";
import { usePanel } from "@/features/changes/panel";
import { useProject } from "@/features/projects/useProject";
import { toggleArchived } from "@/features/sessions/changes";
import { sessionQuery } from "@/features/sessions/queries";
import { SessionMenu, useCanChange } from "@/features/sessions/SessionMenu";
import { titleOf } from "@/features/sessions/titles";
import { workspaceQuery } from "@/features/workspaces/queries";
import { cx } from "@/lib/cx";
import { useIsPhone } from "@/lib/media";
import { createStore, type Store, useStore } from "@/lib/store";
import { useSingleKey } from "@/lib/useKeyDown";
import { attempt, FailedPage, LoadingPage, lazyPart, NotFoundPage, Page, SidePanel } from "@/shell";
import { Banner, Button, ButtonLink, ColorDot, IconButton, IconLink, MenuItem, SkeletonLines } from "@/ui";
import styles from "./Chat.module.css";
import { Conversation } from "./Conversation";
import { Stranded } from "./composer/Stranded";
import { type Chat, chatOf } from "./state/chat";
import type { Folds } from "./transcript/folds";
import { UsageButton } from "./Usage";
import { type Navigation, useNavigation } from "./useNavigation";

const loading = <SkeletonLines className={styles.loading} />;
const Files = lazyPart(() => import("@/features/files/FilesPanel"), loading);
const Changes = lazyPart(() => import("@/features/changes/ChangesPanel"), loading);
const TaskHeader = lazyPart(() => import("@/features/tasks/TaskHeader"));
const ScheduleBar = lazyPart(() => import("@/features/schedules/ScheduleBar"));

export default function ChatPage() {
  const { id } = useParams<{ id: string }>();
  return <ChatScreen key={id} id={id} />;
}

/** Fetches the end of a chat while the shell is being drawn. */
export function prefetchChat(id: string): void {
  void chatOf(id).reach();
}

/** With `boardHref` it is open over the board, to which closing it returns. */
export function ChatScreen({ id, boardHref }: { id: string; boardHref?: string }) {
  const [chat] = useState(() => chatOf(id));
  const { data: session, error, refetch } = useQuery(sessionQuery(id));
  const isGone = error instanceof ApiError && [400, 404].includes(error.status);
  useEffect(() => (isGone ? undefined : chat.open()), [chat, isGone]);
  const navigation = useNavigation(chat);
  if (isGone)
    return (
      <NotFoundPage>
        <Stranded sessionId={id} />
      </NotFoundPage>
    );
  if (session) return <OpenChat {...{ chat, session, navigation, boardHref }} />;
  return error ? <FailedPage error={error} onRetry={refetch} /> : <LoadingPage />;
}

function OpenChat({
  chat,
  session,
  navigation,
  boardHref,
}: {
  chat: Chat;
  session: Schemas["Session"];
  navigation: Navigation;
  boardHref: string | undefined;
}) {
  const { panel, show } = usePanel();
  const [folds] = useState(() => createStore<Folds>({ all: false, chosen: {} }));
  const project = useProject(session.project_id);
  const canWrite = useCanChange(session);
  const parent = session.parent_id ? `/t/${session.parent_id}` : undefined;
  const isPhone = useIsPhone();
  const toggleFiles = () => show(panel === "files" ? undefined : "files");
  const toggleChanges = () => show(panel === "changes" ? undefined : "changes");
  useSingleKey("d", toggleChanges);
  const showEnd = () => chat.refresh().then(() => navigation.goTo());
  return (
    <Page
      title={titleOf(session)}
      back={boardHref ?? parent ?? (session.schedule_id ? `/schedules/${session.schedule_id}` : "/chats")}
      layout="fill"
      meta={project && <ProjectLabel project={project} />}
      actions={
        <>
          <UsageButton session={session} onCompact={canWrite && !parent ? showEnd : undefined} />
          {!isPhone && <FoldAll folds={folds} />}
          {!isPhone && !parent && (
            <IconButton
              icon={FileDiff}
              label="Changes"
              shortcut="d"
              aria-pressed={panel === "changes"}
              onClick={toggleChanges}
            />
          )}
          {!isPhone && (
            <IconButton
              icon={FolderOpen}
              label="Files"
              aria-pressed={panel === "files"}
              onClick={toggleFiles}
            />
          )}
          <SessionMenu session={session}>
            {isPhone && !parent && (
              <MenuItem icon={FileDiff} onSelect={toggleChanges}>
                Changes
              </MenuItem>
            )}
            {isPhone && (
              <MenuItem icon={FolderOpen} onSelect={toggleFiles}>
                Files
              </MenuItem>
            )}
            {canWrite && session.kind === "chat" && <BoardItem session={session} />}
          </SessionMenu>
          {!isPhone && boardHref && <IconLink href={boardHref} icon={X} label="Back to the board" />}
        </>
      }
      panel={
        panel === "files" ? (
          <SidePanel
            title="Files"
            actions={<WorkspaceName id={session.workspace_id} />}
            onClose={() => show()}
          >
            <Files key={session.workspace_id} workspaceId={session.workspace_id} canEdit={canWrite} />
          </SidePanel>
        ) : (
          panel === "changes" && (
            <SidePanel title="Changes" onClose={() => show()}>
              <Changes chat={chat} session={session} canWrite={canWrite && !parent} />
            </SidePanel>
          )
        )
      }
    >
      {session.task_status && <TaskHeader id={session.id} />}
      {session.schedule_id && <ScheduleBar id={session.schedule_id} session={session} onSent={showEnd} />}
      {parent && (
        <Banner
          bar
          icon={Bot}
          className={styles.archived}
          action={
            !isPhone && (
              <ButtonLink variant="ghost" size="small" href={parent}>
                Back to the chat
              </ButtonLink>
            )
          }
        >
          Subagent, read-only
        </Banner>
      )}
      {session.archived && !parent && (
        <Banner
          bar
          icon={Archive}
          className={styles.archived}
          action={
            canWrite && (
              <Button variant="ghost" size="small" onClick={() => toggleArchived(session)}>
                Restore
              </Button>
            )
          }
        >
          Archived
        </Banner>
      )}
      <Conversation
        {...{ chat, session, navigation, folds }}
        canAnswer={canWrite}
        isViewer={project?.role === "viewer"}
      />
    </Page>
  );
}

/** On a phone it is a line under the title, too small to be a link. */
function ProjectLabel({ project }: { project: Schemas["Project"] }) {
  const label = (
    <>
      <ColorDot color={project.color} />
      <span className="truncate">{project.name}</span>
    </>
  );
  return useIsPhone() ? (
    <p className={styles.subtitle}>{label}</p>
  ) : (
    <Link href={`/projects/${project.id}`} className={styles.project}>
      {label}
    </Link>
  );
}

const toggleAll = (folds: Store<Folds>) => folds.set({ all: !folds.get().all, chosen: {} });

function FoldAll({ folds }: { folds: Store<Folds> }) {
  const { all } = useStore(folds);
  useSingleKey("o", () => toggleAll(folds));
  return (
    <IconButton
      icon={all ? ChevronsDownUp : ChevronsUpDown}
      label={all ? "Collapse all steps" : "Expand all steps"}
      shortcut="o"
      onClick={() => toggleAll(folds)}
    />
  );
}

function WorkspaceName({ id }: { id: string }) {
  const workspace = useQuery(workspaceQuery(id)).data;
  if (!workspace) return null;
  return (
    <span className={cx("truncate", styles.workspace)}>
      {workspace.copy_of ? "Own copy of" : "Workspace:"} {workspace.name}
    </span>
  );
}

function BoardItem({ session: { id, task_status } }: { session: Schemas["Session"] }) {
  const toggle = () =>
    attempt(
      task_status ? "The task is still on the board." : "The chat was not put on the board.",
      async () => {
        const { putOnBoard, takeOffBoard } = await import("@/features/tasks/moves");
        await (task_status ? takeOffBoard(id) : putOnBoard(id));
      },
    );
  return (
    <MenuItem icon={SquareKanban} onSelect={toggle}>
      {task_status ? "Take off the board" : "Put on the board"}
    </MenuItem>
  );
}
