import { useQuery } from "@tanstack/react-query";
import { Archive, Bot, ChevronsDownUp, ChevronsUpDown, FolderOpen } from "lucide-react";
import { useEffect, useState } from "react";
import { Link, useParams, useSearchParams } from "wouter";
import { ApiError, type Schemas } from "@/api";
import { useProject } from "@/features/projects/useProject";
import { toggleArchived } from "@/features/sessions/changes";
import { sessionQuery } from "@/features/sessions/queries";
import { SessionMenu, useCanChange } from "@/features/sessions/SessionMenu";
import { titleOf } from "@/features/sessions/titles";
import { workspacesQuery } from "@/features/workspaces/queries";
import { cx } from "@/lib/cx";
import { useIsPhone } from "@/lib/media";
import { isSingleKey } from "@/lib/singleKeys";
import { createStore, type Store, useStore } from "@/lib/store";
import { useLoaded } from "@/lib/useLoaded";
import { FailedPage, LoadingPage, NotFoundPage, Page, SidePanel } from "@/shell";
import { Banner, Button, ButtonLink, ColorDot, IconButton, MenuItem, SkeletonLines } from "@/ui";
import styles from "./Chat.module.css";
import { Conversation } from "./Conversation";
import { Stranded } from "./composer/Stranded";
import { type Chat, chatOf } from "./state/chat";
import type { Folds } from "./transcript/folds";
import { UsageButton } from "./Usage";
import { type Navigation, useNavigation } from "./useNavigation";

const loadFilesPanel = () => import("@/features/files/FilesPanel");

export default function ChatPage() {
  const { id } = useParams<{ id: string }>();
  return <Opening key={id} id={id} />;
}

function Opening({ id }: { id: string }) {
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
  if (session) return <OpenChat chat={chat} session={session} navigation={navigation} />;
  return error ? <FailedPage error={error} onRetry={refetch} /> : <LoadingPage />;
}

function OpenChat({
  chat,
  session,
  navigation,
}: {
  chat: Chat;
  session: Schemas["Session"];
  navigation: Navigation;
}) {
  const [params, setParams] = useSearchParams();
  const [folds] = useState(() => createStore<Folds>({ all: false, chosen: {} }));
  const project = useProject(session.project_id);
  const canWrite = useCanChange(session);
  const parent = session.parent_id ? `/t/${session.parent_id}` : undefined;
  const isPhone = useIsPhone();
  const showsFiles = params.get("panel") === "files";
  const toggleFiles = () => setParams(showsFiles ? {} : { panel: "files" });
  const workspaces = useQuery({ ...workspacesQuery, enabled: showsFiles }).data;
  const workspace = workspaces?.find(({ id }) => id === session.workspace_id);
  const afterCompact = () => chat.refresh().then(() => navigation.goTo());
  return (
    <Page
      title={titleOf(session)}
      back={parent ?? "/chats"}
      layout="fill"
      meta={project && <ProjectLabel project={project} />}
      actions={
        <>
          <UsageButton session={session} onCompact={canWrite && !parent ? afterCompact : undefined} />
          {!isPhone && <FoldAll folds={folds} />}
          {!isPhone && (
            <IconButton icon={FolderOpen} label="Files" aria-pressed={showsFiles} onClick={toggleFiles} />
          )}
          <SessionMenu session={session}>
            {isPhone && (
              <MenuItem icon={FolderOpen} onSelect={toggleFiles}>
                Files
              </MenuItem>
            )}
          </SessionMenu>
        </>
      }
      panel={
        showsFiles && (
          <SidePanel
            title="Files"
            actions={
              workspace && (
                <span className={cx("truncate", styles.workspace)}>Workspace: {workspace.name}</span>
              )
            }
            onClose={toggleFiles}
          >
            <Files workspaceId={session.workspace_id} canEdit={canWrite} />
          </SidePanel>
        )
      }
    >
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
  useEffect(() => {
    const onKey = (event: KeyboardEvent) => event.key === "o" && isSingleKey(event) && toggleAll(folds);
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [folds]);
  return (
    <IconButton
      icon={all ? ChevronsDownUp : ChevronsUpDown}
      label={all ? "Collapse all steps" : "Expand all steps"}
      shortcut="o"
      onClick={() => toggleAll(folds)}
    />
  );
}

function Files(props: { workspaceId: string; canEdit: boolean }) {
  const { value: module, error } = useLoaded(loadFilesPanel);
  if (error) return <Banner tone="danger">{error.message}</Banner>;
  return module ? (
    <module.default key={props.workspaceId} {...props} />
  ) : (
    <SkeletonLines className={styles.loading} />
  );
}
