import { useQuery } from "@tanstack/react-query";
import { Lock } from "lucide-react";
import { useState } from "react";
import { useLocation, useSearchParams } from "wouter";
import { api, queryClient, unwrap } from "@/api";
import type { InNewChat } from "@/features/commands/commands";
import { post } from "@/features/events/outbox";
import { Inbox } from "@/features/inbox/Inbox";
import { modelsQuery } from "@/features/models/queries";
import { projectsQuery } from "@/features/projects/queries";
import { canWriteIn } from "@/features/projects/useProject";
import { sessionQuery } from "@/features/sessions/queries";
import { mySettingsQuery } from "@/features/settings/queries";
import { useMe } from "@/features/users/useMe";
import { workspacesQuery } from "@/features/workspaces/queries";
import { Page } from "@/shell";
import { ColorDot, Picker } from "@/ui";
import styles from "./Chat.module.css";
import { type Chosen, useProfiles } from "./composer/agent";
import { ChoiceButton, Choices } from "./composer/Choices";
import { Composer, type Written } from "./composer/Composer";
import { NoModel } from "./NoModel";

const discard = (id: string) =>
  api.DELETE("/api/v1/sessions/{id}", { params: { path: { id } } }).catch(() => {});
const fetchChatPage = () => import("./ChatPage").catch(() => {});
const isGone = (id?: string | null, known?: { id: string }[]) =>
  id && known && !known.some((it) => it.id === id);

export default function NewChatPage() {
  const me = useMe();
  const [params, setParams] = useSearchParams();
  const [, navigate] = useLocation();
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
  const profiles = useProfiles(projectId);
  if (isGone(chosen.profile_id, profiles)) setChosen(({ profile_id: _, ...others }) => others);
  const profile =
    profiles?.find(({ id }) => id === (chosen.profile_id ?? settings?.profile_id)) ??
    profiles?.find(({ is_default }) => is_default);

  /** As in a chat, a profile brings its toolsets, and its model and effort if it has any. */
  function choose(change: Partial<Chosen>) {
    const next = { ...chosen, ...change };
    const brought = profiles?.find(({ id }) => id === change.profile_id);
    if (brought) delete next.toolsets;
    if (brought?.model_id) delete next.model_id;
    if (brought?.effort) delete next.effort;
    setChosen(next);
  }

  function chooseProject(id: string) {
    setParams(id ? { project: id } : {}, { replace: true });
  }

  /** Makes the chat and does its first thing. If that fails, the input stays here and the chat goes. */
  async function inChat<Result>(first: (sessionId: string) => Promise<Result>) {
    const [session] = await Promise.all([
      unwrap(api.POST("/api/v1/sessions", { body: { ...chosen, project_id: projectId } })),
      // While the chat's code loads there would be no field to go on typing in.
      fetchChatPage(),
    ]);
    const result = await first(session.id).catch((error) => {
      void discard(session.id);
      throw error;
    });
    return { session, result };
  }

  async function start({ text, tray }: Written) {
    const { session, result: attachments } = await inChat((id) => tray.take(id));
    queryClient.setQueryData(sessionQuery(session.id).queryKey, session);
    post({ userId: me.id, sessionId: session.id, text, attachments, steers: false, after: 0 });
    return { madeId: session.id };
  }

  const runCommand: InNewChat = async (run) => {
    const { session, result } = await inChat(run);
    if (result.run_id) return { ...result, open_session_id: session.id };
    void discard(session.id);
    return result;
  };

  const value = {
    profile_id: profile?.id ?? null,
    model_id: (!profile?.model_id && settings?.model_id) || null,
    effort: (!profile?.effort && settings?.effort) || null,
    toolsets: null,
    workspace_id: null,
    ...chosen,
  };
  return (
    <Page title="Inbox">
      <div className={styles.home}>
        <h2 className={styles.greeting}>What shall we work on, {me.name.trim().split(/\s/)[0]}?</h2>
        <NoModel />
        {/* The chat's code is fetched while its first message is written. */}
        <div onInput={fetchChatPage}>
          <Composer onSend={start} inNewChat={runCommand}>
            <Choices
              value={value}
              projectId={projectId}
              goal={{ inChat: (first) => inChat(first).then(({ session }) => navigate(`/t/${session.id}`)) }}
              onChange={choose}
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
        <Inbox />
      </div>
    </Page>
  );
}
