import { ApiError, api, messageOf, type Schemas, unwrap, upload } from "@/api";
import { createStore } from "@/lib/store";
import { appUrl } from "@/lib/urls";
import { nameOf } from "./files";
import { start, undo } from "./queries";
import { COMMAND } from "./wording";

type Options = Pick<Schemas["NewImportRequest"], "project_id" | "kinds" | "with_secrets">;

export type Sending =
  | { state: "uploading"; name: string; sent: number; size: number; cancel(): void }
  | { state: "failed"; message: string }
  | { state: "sent"; id: string };

/** Outside the page, so that an upload goes on while its sender looks at another. */
export const sending = createStore<Sending | undefined>(undefined);

const askBeforeLeaving = (event: Event) => event.preventDefault();

function explain(error: unknown, name: string | undefined): string {
  if (!name || !(error instanceof ApiError)) return messageOf(error);
  const advice = `“${COMMAND}” where the file is: it takes any size.`;
  if (error.status === 413) return `“${name}” is too large to upload. Run ${advice}`;
  // A server or a proxy may hang up on a large body before the browser has read its refusal.
  if (error.status === 0)
    return `The upload of “${name}” broke off. Try again or, if it is large, run ${advice}`;
  return `“${name}” was not uploaded. ${error.message}`;
}

/** Uploads the files, and starts a dry run of them. */
export async function sendForPreview(files: File[], options: Options): Promise<void> {
  const abort = new AbortController();
  const size = files.reduce((sum, file) => sum + file.size, 0);
  const show = (name: string, sent: number) =>
    sending.set({ state: "uploading", name, sent, size, cancel: () => abort.abort() });
  let id: string | undefined;
  let current: string | undefined;
  addEventListener("beforeunload", askBeforeLeaving);
  show(nameOf(files), 0);
  try {
    const body = { ...options, name: nameOf(files), dry_run: true };
    id = (await unwrap(api.POST("/api/v1/imports", { body }))).id;
    let before = 0;
    for (const file of files) {
      current = file.name;
      await upload({
        method: "PUT",
        url: appUrl(`api/v1/imports/${id}/files?${new URLSearchParams({ name: file.name })}`),
        headers: { "content-type": "application/octet-stream" },
        body: file,
        signal: abort.signal,
        onProgress: (fraction) => show(file.name, before + fraction * file.size),
      });
      before += file.size;
    }
    current = undefined;
    await start(id, true);
    sending.set({ state: "sent", id });
  } catch (error) {
    // What did arrive may hold keys. Should this fail too, the server removes it by itself later.
    if (id) undo(id).catch(() => {});
    sending.set(abort.signal.aborted ? undefined : { state: "failed", message: explain(error, current) });
  } finally {
    removeEventListener("beforeunload", askBeforeLeaving);
  }
}
