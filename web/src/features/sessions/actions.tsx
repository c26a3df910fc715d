import { api, queryClient, type Schemas, unwrap } from "@/api";
import { projectsQuery } from "@/features/projects/queries";
import { downloadText } from "@/lib/download";
import { showDialog } from "@/shell";
import { confirm, toast } from "@/ui";
import { refreshLists } from "./changes";
import { MoveDialog } from "./MoveDialog";
import { sessionQuery } from "./queries";
import { RenameDialog } from "./RenameDialog";
import { type Session, titleOf } from "./titles";

export type Navigate = (to: string, options?: { replace: boolean }) => void;

export function rename(session: Session): void {
  showDialog((close) => <RenameDialog session={session} onClose={close} />);
}

export async function move(session: Session): Promise<void> {
  await queryClient.fetchQuery(projectsQuery);
  showDialog((close) => <MoveDialog session={session} onClose={close} />);
}

export async function duplicate(session: Session, navigate: Navigate): Promise<void> {
  const copy = await unwrap(api.POST("/api/v1/sessions/{id}/fork", { params: { path: session }, body: {} }));
  queryClient.setQueryData(sessionQuery(copy.id).queryKey, copy);
  void refreshLists();
  navigate(`/t/${copy.id}`);
  toast("Chat duplicated");
}

export async function save(session: Session, format: Schemas["ExportFormat"]): Promise<void> {
  // Fetched and not linked to, since a link cannot renew a sign-in that has just expired.
  const params = { path: session, query: { format } };
  const text = await unwrap(api.GET("/api/v1/sessions/{id}/export", { params, parseAs: "text" }));
  downloadText(`${titleOf(session).replace(/[/\\]/g, "-")}.${format === "json" ? "json" : "md"}`, text);
}

export async function remove(session: Session, navigate: Navigate): Promise<void> {
  const message = [
    `“${titleOf(session)}” and its attachments are deleted${session.project_id ? " for everyone in its project" : ""}.`,
    session.busy && "Its run is stopped.",
    "Files in its workspace stay. This cannot be undone.",
  ]
    .filter(Boolean)
    .join(" ");
  if (!(await confirm({ title: "Delete this chat?", message, action: "Delete chat", danger: true }))) return;
  await api.DELETE("/api/v1/sessions/{id}", { params: { path: session } });
  if (location.pathname.endsWith(`/t/${session.id}`)) navigate("/", { replace: true });
  else if (location.pathname.includes(`/schedules/${session.schedule_id}/runs/`))
    navigate(`/schedules/${session.schedule_id}`, { replace: true });
  void queryClient.invalidateQueries({ queryKey: ["sessions", session.id], refetchType: "none" });
  await refreshLists();
  toast("Chat deleted");
}
