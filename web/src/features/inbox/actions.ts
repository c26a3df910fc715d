import { useMutation } from "@tanstack/react-query";
import { ApiError, api, queryClient } from "@/api";
import { dismissFailures } from "@/features/sessions/failedRuns";
import { sessionQuery } from "@/features/sessions/queries";
import { acceptTask } from "@/features/tasks/accept";
import { sendOnward } from "@/features/tasks/onward";
import { taskQuery } from "@/features/tasks/queries";
import { newId } from "@/lib/ids";
import { toast } from "@/ui";
import { type InboxItem, inboxQuery } from "./queries";

export const refreshInbox = () => queryClient.invalidateQueries({ queryKey: inboxQuery.queryKey });

/** It stays pending until the row has gone, and is not sent twice meanwhile. */
export function useItemAction(send: () => Promise<unknown>) {
  const { mutate, isPending, error } = useMutation({ mutationFn: () => send().then(refreshInbox) });
  return { isPending, error, run: () => (isPending ? undefined : mutate()) };
}

/** A card may be stale, and work that nobody has seen must not be accepted by it. */
export async function acceptShown({ id, at }: InboxItem, title: string): Promise<void> {
  const { since, run_id } = await queryClient.fetchQuery({ ...taskQuery(id), staleTime: 0 });
  if (since === at) await acceptTask({ id, title, run_id });
  else toast(`Not accepted, because it has changed meanwhile: ${title}`);
}

export async function dismiss({ id, kind, session_id }: InboxItem): Promise<void> {
  await api.DELETE("/api/v1/inbox/{id}", { params: { path: { id } } }).catch((error) => {
    // It has left the inbox some other way.
    if (!(error instanceof ApiError && error.status === 404)) throw error;
  });
  if (kind === "failure" && session_id) dismissFailures(session_id);
}

/** Resumes the goal that was cut short, or else sends a failed message again, or tells a stopped task to go on. */
export async function carryOn({ id, kind, session_id }: InboxItem): Promise<void> {
  if (!session_id) return;
  const [{ goal }] = await Promise.all([
    queryClient.fetchQuery({ ...sessionQuery(session_id), staleTime: 0 }),
    refreshInbox(),
  ]);
  const pages = queryClient.getQueryData(inboxQuery.queryKey)?.pages ?? [];
  // Somebody else was first, and a retry would replace what they sent.
  if (!pages.some(({ items }) => items.some((item) => item.id === id))) return;
  const key = newId();
  const resumesGoal = goal?.status === "paused" && (kind === "stopped" || goal.run_id === id);
  if (resumesGoal || kind === "stopped") await sendOnward(session_id, { key, resumesGoal });
  else
    await api.POST("/api/v1/commands", {
      params: { header: { "Idempotency-Key": key } },
      body: { session_id, text: "/retry" },
    });
  dismissFailures(session_id);
}
