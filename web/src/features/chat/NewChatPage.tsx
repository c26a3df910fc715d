import { useQuery } from "@tanstack/react-query";
import { Lock } from "lucide-react";
import { useState } from "react";
import { Link, useSearchParams } from "wouter";
import { api, queryClient, unwrap } from "@/api";
import { post } from "@/features/events/outbox";
import { modelsQuery } from "@/features/models/queries";
import { projectsQuery } from "@/features/projects/queries";
import { canWriteIn } from "@/features/projects/useProject";
import { FailedMark } from "@/features/sessions/FailedMark";
import { sessionQuery } from "@/features/sessions/queries";
import { titleOf } from "@/features/sessions/titles";
import { useChats } from "@/features/sessions/useChats";
import { mySettingsQuery } from "@/features/settings/queries";
import { useMe } from "@/features/users/useMe";
import { workspacesQuery } from "@/features/workspaces/queries";
import { Page } from "@/shell";
import { ColorDot, Picker, Spinner, Time } from "@/ui";
import styles from "./Chat.module.css";
import { ChoiceButton, Choices, type Chosen } from "./composer/Choices";
import { Composer, type Written } from "./composer/Composer";
import { NoModel } from "./NoModel";

const RECENT_CHATS = 6;

const fetchChatPage = () => import("./ChatPage").catch(() => {});
const isGone = (id?: string | null, known?: { id: string }[]) =>
  id && known && !known.some((it) => it.id === id);

export default function NewChatPage() {
  const me = useMe();
  const [params, setParams] = useSearchParams();
  const settings = useQuery(mySettingsQuery).data;
  const projects = useQuery(projectsQuery).data?.filter(canWriteIn);
  const project = projects?.find(({ id }) => id === params.get("project"));
  const projectId = projects ? (project?.id ?? null) : params.get("project");
  const [chosen, setChosen] = useState<Partial<Chosen>>({});
  const [ownerId, setOwnerId] = useState(projectId);
  if (ownerId !== projectId) {
    // A workspace belongs to one owner.
    setOwnerId(projectId);
    setChosen({ ...chosen, workspace_id: null });
  }
  const models = useQuery(modelsQuery).data;
  const workspaces = useQuery({ ...workspacesQuery, enabled: Boolean(chosen.workspace_id) }).data;
  if (isGone(chosen.workspace_id, workspaces)) setChosen({ ...chosen, workspace_id: null });
  if (isGone(chosen.model_id, models)) setChosen(({ model_id: _, ...others }) => others);

  function chooseProject(id: string) {
    setParams(id ? { project: id } : {}, { replace: true });
  }

  async function start({ text, tray }: Written) {
    const [session] = await Promise.all([
      unwrap(api.POST("/api/v1/sessions", { body: { ...chosen, project_id: projectId } })),
      // While the chat's code loads there would be no field to go on typing in.
      fetchChatPage(),
    ]);
    const attachments = await tray.take(session.id).catch((error) => {
      // The message stays here, so the chat would stay empty.
      api.DELETE("/api/v1/sessions/{id}", { params: { path: { id: session.id } } }).catch(() => {});
      throw error;
    });
    queryClient.setQueryData(sessionQuery(session.id).queryKey, session);
    post({ userId: me.id, sessionId: session.id, text, attachments, steers: false, after: 0 });
    return { madeId: session.id };
  }

  const value = {
    model_id: settings?.model_id ?? null,
    effort: settings?.effort ?? null,
    workspace_id: null,
    ...chosen,
  };
  return (
    <Page title="New chat">
      <div className={styles.home}>
        <h2 className={styles.greeting}>What shall we work on, {me.name.trim().split(/\s/)[0]}?</h2>
        <NoModel />
        {/* The chat's code is fetched while its first message is written. */}
        <div onInput={fetchChatPage}>
          <Composer onSend={start}>
            <Choices
              value={value}
              projectId={projectId}
              onChange={(change) => setChosen({ ...chosen, ...change })}
            />
          </Composer>
          {projects && projects.length > 0 && (
            <div className={styles.audience}>
              <Picker
                label="Project"
                searchLabel="Search projects"
                value={project?.id ?? ""}
                options={[
                  { value: "", label: "Private", leading: <Lock /> },
                  ...projects.map(({ id, name, color }) => ({
                    value: id,
                    label: name,
                    leading: <ColorDot color={color} />,
                  })),
                ]}
                onChange={chooseProject}
                trigger={
                  <ChoiceButton
                    label="Project"
                    size="small"
                    leading={project ? <ColorDot color={project.color} /> : <Lock />}
                  >
                    {project?.name ?? "Private"}
                  </ChoiceButton>
                }
              />
              <span>{project ? "Its members will see this chat." : "Only you will see this chat."}</span>
            </div>
          )}
        </div>
        <RecentChats />
      </div>
    </Page>
  );
}

function RecentChats() {
  const recent = useChats({}).sessions?.slice(0, RECENT_CHATS);
  if (!recent?.length) return null;
  return (
    <section aria-label="Recent chats" className={styles.recent}>
      <h2>Recent</h2>
      {recent.map((session) => (
        <Link key={session.id} href={`/t/${session.id}`}>
          <span className="truncate">{titleOf(session)}</span>
          {session.busy ? (
            <Spinner label="Running" />
          ) : session.failed_run_id ? (
            <FailedMark />
          ) : (
            <Time value={session.updated_at} format="ago" />
          )}
        </Link>
      ))}
    </section>
  );
}
