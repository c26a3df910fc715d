import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, messageOf, unwrap } from "@/api";
import { useAgent } from "@/features/chat/composer/agent";
import { newProject } from "@/features/projects/newProject";
import { membersQuery, projectsQuery } from "@/features/projects/queries";
import { canWriteIn, type Project } from "@/features/projects/useProject";
import { meQuery } from "@/features/users/queries";
import { formatCount } from "@/lib/format";
import { Banner, Button, Dialog, Select, toast } from "@/ui";
import { refreshLists, showChange } from "./changes";
import styles from "./MoveDialog.module.css";
import { type Session, titleOf } from "./titles";

const MAX_NAMED = 4;

function Audience({ project }: { project: Project }) {
  const myId = useQuery(meQuery).data?.id;
  const others = useQuery(membersQuery(project.id)).data?.filter(({ user_id }) => user_id !== myId);
  const names = others?.slice(0, MAX_NAMED).map(({ name }) => name) ?? [];
  if (others && others.length > MAX_NAMED) names.push(formatCount(others.length - MAX_NAMED, "other"));
  return (
    <Banner tone="warn" title={`Everyone in ${project.name} will see this chat`}>
      All its messages and attachments are shared
      {names.length > 0 ? ` with ${new Intl.ListFormat("en").format(names)}, and` : ""} with anyone who joins
      later.
    </Banner>
  );
}

/** What belongs to the old place, and so stays there. */
function Changes({ session }: { session: Session }) {
  const { profile } = useAgent(session);
  return (
    <ul className={styles.changes}>
      <li>It goes on in the workspace there. Files that it has made stay behind.</li>
      <li>It uses the skills, memory and MCP servers there.</li>
      {profile && profile.scope.kind !== "team" && (
        <li>Its profile, {profile.name}, stays behind, and the built-in one takes over.</li>
      )}
      <li>What was allowed for this chat is asked about again.</li>
    </ul>
  );
}

export function MoveDialog({ session, onClose }: { session: Session; onClose(): void }) {
  const projects = useQuery(projectsQuery).data ?? [];
  const home = projects.find(({ id }) => id === session.project_id);
  const others = projects.filter((project) => project !== home && canWriteIn(project));
  const [chosenId, setChosenId] = useState(home ? "" : others[0]?.id);
  const target = others.find(({ id }) => id === chosenId);
  const move = useMutation({
    mutationFn: (body: { project_id: string | null }) =>
      unwrap(api.PATCH("/api/v1/sessions/{id}", { params: { path: session }, body })),
    onSuccess(moved) {
      showChange(session.id, moved);
      void refreshLists();
      onClose();
      toast(target ? `Moved to ${target.name}` : "The chat is now private");
    },
  });

  if (!home && others.length === 0) {
    const create = (
      <Button variant="primary" onClick={newProject}>
        New project
      </Button>
    );
    const description =
      "You have no project to move it to yet. A project shares chats and files with its members.";
    return <Dialog title="Move chat" description={description} actions={create} onClose={onClose} />;
  }
  return (
    <Dialog
      title="Move chat"
      description={titleOf(session)}
      onClose={onClose}
      onSubmit={() => move.mutate({ project_id: target?.id ?? null })}
      actions={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={move.isPending}>
            {target ? "Move and share" : "Make private"}
          </Button>
        </>
      }
    >
      <Select label="Move to" value={chosenId} onChange={(event) => setChosenId(event.target.value)}>
        {home && <option value="">My private chats</option>}
        {others.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </Select>
      <Changes session={session} />
      {target && <Audience project={target} />}
      {home && (
        <Banner>
          Members of {home.name} lose access to it{target && `, unless they are in ${target.name} too`}.
        </Banner>
      )}
      {move.error && <Banner tone="danger">{messageOf(move.error)}</Banner>}
    </Dialog>
  );
}
