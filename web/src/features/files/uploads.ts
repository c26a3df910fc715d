import { ApiError, allPages, api, messageOf, upload } from "@/api";
import { formatCount } from "@/lib/format";
import { createStore } from "@/lib/store";
import { toast } from "@/ui";
import type { Picked } from "./dropped";
import { guardUnload } from "./edits";
import { contentUrl, nameOf, parentOf, pathOf } from "./paths";
import { refreshFiles } from "./queries";

export type Answer = "replace" | "skip" | "cancel";

type Stage =
  | { stage: "checking" }
  | { stage: "asking"; existing: string[]; hasOthers: boolean; answer(answer: Answer): void }
  | { stage: "sending"; name: string; number: number; count: number; fraction: number }
  | { stage: "failed"; reasons: string[]; retry?(): void };

/** What was chosen or dropped at one time. */
export type Batch = Stage & { id: number; workspaceId: string; cancel(): void };

/** Outside React, so that uploads go on while other screens are shown. */
export const batches = createStore<readonly Batch[]>([]);

guardUnload(() => batches.get().some(({ stage }) => stage !== "failed"));

let lastId = 0;

/** Uploads into `folder`, one file at a time, and replaces nothing without asking. */
export async function startUpload(workspaceId: string, folder: string, chosen: Picked[] | Promise<Picked[]>) {
  const id = ++lastId;
  const abort = new AbortController();
  function end() {
    abort.abort();
    batches.set(batches.get().filter((batch) => batch.id !== id));
  }
  const common = { id, workspaceId, cancel: end };
  const show = (stage: Stage) =>
    batches.set(batches.get().map((batch) => (batch.id === id ? { ...common, ...stage } : batch)));
  const retryWith = (items: Picked[]) => () => {
    end();
    void startUpload(workspaceId, "", items);
  };

  batches.set([...batches.get(), { ...common, stage: "checking" }]);
  let items: Picked[];
  try {
    items = (await chosen).map((item) => ({ ...item, path: folder + item.path }));
  } catch {
    return show({ stage: "failed", reasons: ["The browser could not read all that was dropped."] });
  }

  let existing: Set<string>;
  try {
    existing = await findExisting(workspaceId, items);
  } catch (error) {
    return show({ stage: "failed", reasons: [messageOf(error)], retry: retryWith(items) });
  }
  if (existing.size > 0) {
    const question = { existing: [...existing], hasOthers: items.length > existing.size };
    const answer = await new Promise<Answer>((answer) => show({ stage: "asking", ...question, answer }));
    if (answer === "cancel") return end();
    if (answer === "skip") items = items.filter(({ path }) => !existing.has(path));
  }

  const failures = await sendAll(workspaceId, items, existing, abort.signal, show);
  void refreshFiles(workspaceId);
  if (abort.signal.aborted) return;
  if (failures.size > 0) {
    return show({ stage: "failed", reasons: [...failures.values()], retry: retryWith([...failures.keys()]) });
  }
  end();
  const count = items.filter(({ file }) => file).length;
  if (count > 0) toast(`Uploaded ${formatCount(count, "file")}`);
}

/** The server would refuse these too, but only after it had been sent all their bytes. */
async function findExisting(id: string, items: Picked[]): Promise<Set<string>> {
  const listings = new Map<string, Set<string>>();
  async function exists(place: string): Promise<boolean> {
    if (place === "") return true;
    const folder = parentOf(place);
    if (!listings.has(folder))
      listings.set(folder, new Set((await exists(folder)) ? await list(folder) : []));
    return listings.get(folder)?.has(place) ?? false;
  }
  async function list(folder: string): Promise<string[]> {
    const entries = await allPages((page) =>
      api.GET("/api/v1/workspaces/{id}/files", {
        params: { path: { id }, query: { ...page, path: pathOf(folder) } },
      }),
    );
    return entries.map(({ name, kind }) => folder + name + (kind === "folder" ? "/" : ""));
  }
  const existing = new Set<string>();
  for (const { path, file } of items) if (file && (await exists(path))) existing.add(path);
  return existing;
}

async function sendAll(
  id: string,
  items: Picked[],
  replaceable: Set<string>,
  signal: AbortSignal,
  show: (stage: Stage) => void,
) {
  const weightOf = ({ file }: Picked) => (file?.size ?? 0) + 1;
  const total = items.reduce((sum, item) => sum + weightOf(item), 0);
  const failures = new Map<Picked, string>();
  let sent = 0;
  for (const [index, item] of items.entries()) {
    if (signal.aborted) break;
    const { path, file } = item;
    const onProgress = (part: number) => {
      const fraction = (sent + part * weightOf(item)) / total;
      show({ stage: "sending", name: nameOf(path), number: index + 1, count: items.length, fraction });
    };
    onProgress(0);
    try {
      const headers = replaceable.has(path) ? undefined : { "if-none-match": "*" };
      if (file)
        await upload({ method: "PUT", url: contentUrl(id, path), body: file, headers, signal, onProgress });
      else
        await api.POST("/api/v1/workspaces/{id}/folders", {
          params: { path: { id } },
          body: { path },
          signal,
        });
    } catch (error) {
      const namesIt = error instanceof ApiError && error.message.includes(path);
      failures.set(item, namesIt ? error.message : `${path}: ${messageOf(error)}`);
    }
    sent += weightOf(item);
  }
  return failures;
}
