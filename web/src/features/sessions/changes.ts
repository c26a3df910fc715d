import type { InfiniteData } from "@tanstack/react-query";
import { api, queryClient, type Schemas } from "@/api";
import { attempt } from "@/shell";
import { toast } from "@/ui";
import { sessionQuery } from "./queries";
import type { Session } from "./titles";

const LISTS = { queryKey: ["sessions", "list"] };

export const refreshLists = () => queryClient.invalidateQueries(LISTS);

/** Shows a change wherever the chat is on screen, without waiting for the event that announces it. */
export function showChange(id: string, change: Partial<Session>): void {
  const apply = (session: Session) => (session.id === id ? { ...session, ...change } : session);
  queryClient.setQueryData(sessionQuery(id).queryKey, (session) => session && apply(session));
  queryClient.setQueriesData<InfiniteData<Schemas["Page_Session"]>>(
    LISTS,
    (list) =>
      list && { ...list, pages: list.pages.map((page) => ({ ...page, items: page.items.map(apply) })) },
  );
}

/** Flips a mark at once, and back if the server refuses. */
async function mark(id: string, name: "pinned" | "archived", value: boolean, save: () => Promise<unknown>) {
  showChange(id, { [name]: value });
  try {
    await save();
  } catch (error) {
    showChange(id, { [name]: !value });
    throw error;
  } finally {
    void refreshLists();
  }
}

export function togglePinned({ id, pinned }: Session): Promise<void> {
  const request = { params: { path: { id } } };
  const save = () =>
    pinned ? api.DELETE("/api/v1/sessions/{id}/pin", request) : api.PUT("/api/v1/sessions/{id}/pin", request);
  return attempt(`The chat was not ${pinned ? "unpinned" : "pinned"}.`, () =>
    mark(id, "pinned", !pinned, save),
  );
}

function setArchived(id: string, archived: boolean, onSaved?: () => void): Promise<void> {
  const save = () => api.PATCH("/api/v1/sessions/{id}", { params: { path: { id } }, body: { archived } });
  const failed = `The chat was not ${archived ? "archived" : "restored"}.`;
  return attempt(failed, () => mark(id, "archived", archived, save).then(onSaved));
}

export function toggleArchived({ id, archived }: Session): Promise<void> {
  const undo = { label: "Undo", run: () => setArchived(id, archived) };
  return setArchived(id, !archived, () => toast(archived ? "Chat restored" : "Chat archived", undo));
}

type Actions = typeof import("./actions");

/** Runs one of the rarer actions, whose code the first load does without. */
export function withActions(failed: string, use: (actions: Actions) => unknown): Promise<void> {
  return attempt(failed, async () => use(await import("./actions")));
}

export const askToMove = (session: Session) =>
  withActions("The chat was not moved.", ({ move }) => move(session));
