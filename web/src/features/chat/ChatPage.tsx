import { useQuery } from "@tanstack/react-query";
import { ChevronsDownUp, ChevronsUpDown, FolderOpen } from "lucide-react";
import { useEffect, useState } from "react";
import { Link, useParams, useSearchParams } from "wouter";
import { ApiError, type Schemas } from "@/api";
import { useProject } from "@/features/projects/useProject";
import { sessionQuery } from "@/features/sessions/queries";
import { SessionMenu, useCanChange } from "@/features/sessions/SessionMenu";
import { titleOf } from "@/features/sessions/titles";
import { useIsPhone } from "@/lib/media";
import { isSingleKey } from "@/lib/singleKeys";
import { createStore, type Store, useStore } from "@/lib/store";
import { useLoaded } from "@/lib/useLoaded";
import { FailedPage, LoadingPage, NotFoundPage, Page, SidePanel } from "@/shell";
import { Banner, ColorDot, IconButton, SkeletonLines } from "@/ui";
import styles from "./Chat.module.css";
import { Conversation } from "./Conversation";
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
  if (isGone) return <NotFoundPage />;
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
  const isPhone = useIsPhone();
  const showsFiles = params.get("panel") === "files";
  const toggleFiles = () => setParams(showsFiles ? {} : { panel: "files" });
  return (
    <Page
      title={titleOf(session)}
      back="/chats"
      layout="fill"
      meta={
        project &&
        !isPhone && (
          <Link href={`/projects/${project.id}`} className={styles.project}>
            <ColorDot color={project.color} />
            <span className="truncate">{project.name}</span>
          </Link>
        )
      }
      actions={
        <>
          <UsageButton session={session} />
          {!isPhone && <FoldAll folds={folds} />}
          <IconButton icon={FolderOpen} label="Files" aria-pressed={showsFiles} onClick={toggleFiles} />
          <SessionMenu session={session} />
        </>
      }
      panel={
        showsFiles && (
          <SidePanel title="Files" onClose={toggleFiles}>
            <Files workspaceId={session.workspace_id} canEdit={canWrite} />
          </SidePanel>
        )
      }
    >
      <Conversation
        {...{ chat, session, navigation, folds, canWrite }}
        isViewer={project?.role === "viewer"}
      />
    </Page>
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
