import { useQuery } from "@tanstack/react-query";
import { Folder, MessagesSquare, SquareKanban, SquarePen } from "lucide-react";
import { useMemo } from "react";
import { useParams, useSearchParams } from "wouter";
import { ChatRows } from "@/features/sessions/ChatRows";
import { ImportZone } from "@/features/sessions/ImportZone";
import { useDefaultWorkspace } from "@/features/workspaces/queries";
import { useIsPhone } from "@/lib/media";
import { FailedPage, LoadingPage, NotFoundPage, Page } from "@/shell";
import { ButtonLink, ColorDot, EmptyState, IconLink, Tabs } from "@/ui";
import { Members } from "./Members";
import { ProjectMenu } from "./ProjectMenu";
import styles from "./Projects.module.css";
import { membersQuery, projectsQuery } from "./queries";
import { canWriteIn, type Project } from "./useProject";

export default function ProjectPage() {
  const { id } = useParams<{ id: string }>();
  const projects = useQuery(projectsQuery);
  const project = projects.data?.find((each) => each.id === id);
  if (project) return <Contents key={id} project={project} />;
  if (projects.error) return <FailedPage error={projects.error} onRetry={projects.refetch} />;
  return projects.isFetching ? <LoadingPage /> : <NotFoundPage />;
}

/** The project's parts that have pages of their own. */
function Places({ project }: { project: Project }) {
  const workspace = useDefaultWorkspace(project.id);
  return (
    <>
      <ButtonLink href={`/board?project=${project.id}`} icon={SquareKanban}>
        Board
      </ButtonLink>
      {workspace && (
        <ButtonLink href={`/files?workspace=${workspace.id}`} icon={Folder}>
          Files
        </ButtonLink>
      )}
    </>
  );
}

function Contents({ project }: { project: Project }) {
  const [params, setParams] = useSearchParams();
  const tab = params.get("tab") === "members" ? "members" : "chats";
  const filter = useMemo(() => ({ project: project.id }), [project.id]);
  const memberCount = useQuery(membersQuery(project.id)).data?.length;
  const newChat = { href: `/?project=${project.id}`, icon: SquarePen };
  const isPhone = useIsPhone();
  const newChatLink = isPhone ? (
    <IconLink label="New chat" {...newChat} />
  ) : (
    <ButtonLink variant="primary" {...newChat}>
      New chat
    </ButtonLink>
  );
  const empty = (
    <EmptyState icon={MessagesSquare} title="No chats in this project yet">
      {canWriteIn(project)
        ? "Start one, or move one here from its menu. Every member will see it."
        : "Those that its members start will be listed here."}
    </EmptyState>
  );

  return (
    <ImportZone project={project}>
      <Page
        title={project.name}
        back="/projects"
        meta={<ColorDot color={project.color} />}
        actions={
          <>
            {!isPhone && <Places project={project} />}
            {canWriteIn(project) && newChatLink}
            <ProjectMenu project={project} />
          </>
        }
      >
        {isPhone && (
          <div className={styles.places}>
            <Places project={project} />
          </div>
        )}
        <Tabs
          label="Project"
          className={styles.tabs}
          tabs={[
            { value: "chats", label: "Chats" },
            { value: "members", label: "Members", count: memberCount },
          ]}
          value={tab}
          onChange={(chosen) => setParams(chosen === "chats" ? {} : { tab: chosen })}
        >
          {tab === "chats" ? <ChatRows filter={filter} empty={empty} /> : <Members project={project} />}
        </Tabs>
      </Page>
    </ImportZone>
  );
}
