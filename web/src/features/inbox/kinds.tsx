import { useQuery } from "@tanstack/react-query";
import { api } from "@/api";
import { mentionOf } from "@/features/comments/mentions";
import { addComment } from "@/features/comments/queries";
import { membersQuery } from "@/features/projects/queries";
import { canWriteIn, useProject } from "@/features/projects/useProject";
import { titleOf } from "@/features/sessions/titles";
import { usersQuery } from "@/features/users/queries";
import { Button } from "@/ui";
import { acceptShown, carryOn, dismiss, useItemAction } from "./actions";
import { excerptOf } from "./excerpt";
import { ItemCard } from "./ItemCard";
import { NoteForm, useNote } from "./NoteForm";
import type { InboxItem } from "./queries";

interface Props {
  item: InboxItem;
}

function Dismiss({ action }: { action: ReturnType<typeof useItemAction> }) {
  return (
    <Button variant="ghost" busy={action.isPending} onClick={action.run}>
      Dismiss
    </Button>
  );
}

export function ReviewItem({ item }: Props) {
  const accept = useItemAction(() => acceptShown(item, titleOf(item)));
  const note = useNote(item);
  const requestChanges = (text: string, key: string) =>
    api.POST("/api/v1/tasks/{id}/request-changes", {
      params: { path: { id: item.id }, header: { "Idempotency-Key": key } },
      body: { note: text },
    });
  const keys = note.isOpen ? {} : { main: accept.run, reply: () => note.open() };
  return (
    <ItemCard item={item} text={excerptOf(item.text)} error={accept.error} keys={keys}>
      {note.isOpen ? (
        <NoteForm note={note} label="What should change?" action="Send to the agent" send={requestChanges} />
      ) : (
        <>
          <Button busy={accept.isPending} onClick={accept.run}>
            Accept
          </Button>
          <Button variant="ghost" onClick={keys.reply}>
            Request changes
          </Button>
        </>
      )}
    </ItemCard>
  );
}

export function StalledItem({ item }: Props) {
  const going = useItemAction(() => carryOn(item));
  const dismissal = useItemAction(() => dismiss(item));
  const hasFailed = item.kind === "failure";
  return (
    <ItemCard
      item={item}
      text={hasFailed ? item.text : "It is in progress, but the agent is not working on it."}
      error={going.error ?? dismissal.error}
      keys={{ main: going.run, dismiss: dismissal.run }}
    >
      <Button busy={going.isPending} onClick={going.run}>
        {hasFailed ? "Retry" : "Continue"}
      </Button>
      <Dismiss action={dismissal} />
    </ItemCard>
  );
}

export function MentionItem({ item }: Props) {
  const { session_id, project_id, author_id } = item;
  const canReply = canWriteIn(useProject(project_id));
  const author = useQuery(usersQuery).data?.find(({ id }) => id === author_id);
  const members = useQuery({ ...membersQuery(project_id ?? ""), enabled: canReply }).data ?? [];
  const dismissal = useItemAction(() => dismiss(item));
  const note = useNote(item);
  // A reply reaches its reader's inbox only if it names them.
  const reply = canReply ? () => note.open(author && `${mentionOf(author, members)} `) : undefined;
  const text = (
    <>
      <b>{author?.name ?? "A teammate"}:</b> {item.text}
    </>
  );
  return (
    <ItemCard item={item} text={text} error={dismissal.error} keys={{ reply, dismiss: dismissal.run }}>
      {note.isOpen && canReply && session_id ? (
        <NoteForm
          note={note}
          label="Your reply"
          action="Comment"
          projectId={project_id}
          send={(text) => addComment(session_id, text)}
        />
      ) : (
        <>
          {reply && <Button onClick={reply}>Reply</Button>}
          <Dismiss action={dismissal} />
        </>
      )}
    </ItemCard>
  );
}

export function BudgetItem({ item }: Props) {
  const dismissal = useItemAction(() => dismiss(item));
  return (
    <ItemCard item={item} error={dismissal.error} keys={{ dismiss: dismissal.run }}>
      <Button busy={dismissal.isPending} onClick={dismissal.run}>
        Dismiss
      </Button>
    </ItemCard>
  );
}
