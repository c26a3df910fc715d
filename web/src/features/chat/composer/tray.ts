import { messageOf, type Schemas, upload } from "@/api";
import { newId } from "@/lib/ids";
import { createStore } from "@/lib/store";
import { appUrl } from "@/lib/urls";
import { shrink } from "./shrink";

export const MAX_FILES = 20;

export const isPicture = (mediaType: string) => /^image\/(png|jpeg|gif|webp)$/.test(mediaType);

export interface TrayFile {
  id: string;
  /** Of one that is on the server already, only the name and the size are left. */
  file: File | { name: string; size: number };
  previewUrl?: string;
  abort: AbortController;
  /** From 0 to 1, once it is on its way. */
  progress?: number;
  error?: string;
  sending?: { sessionId: string; done: Promise<Schemas["Attachment"]> };
}

/** The files of a message that is being written. */
export class Tray {
  readonly files = createStore<TrayFile[]>([]);

  /** In a chat they are uploaded at once. On the home page there is nowhere to put them yet. */
  add(files: File[], sessionId: string | undefined): void {
    const added = files.map((file) => ({
      id: newId(),
      file,
      previewUrl: isPicture(file.type) ? URL.createObjectURL(file) : undefined,
      abort: new AbortController(),
    }));
    this.files.set([...this.files.get(), ...added]);
    // A failure is shown on the file, and it is tried again with the message.
    if (sessionId) for (const item of added) this.upload(item, sessionId).catch(() => {});
  }

  /** For the files of a message that was taken back. */
  restore(attachments: Schemas["Attachment"][], sessionId: string): void {
    const restored = attachments.map((attachment) => ({
      id: attachment.id,
      file: { name: attachment.name, size: attachment.bytes },
      abort: new AbortController(),
      sending: { sessionId, done: Promise.resolve(attachment) },
    }));
    this.files.set([...this.files.get(), ...restored]);
  }

  remove(ids: string[]): void {
    for (const { abort, previewUrl } of this.files.get().filter(({ id }) => ids.includes(id))) {
      abort.abort();
      if (previewUrl) URL.revokeObjectURL(previewUrl);
    }
    this.files.set(this.files.get().filter(({ id }) => !ids.includes(id)));
  }

  /** Waits until all are on the server, then takes them out. If one fails, all stay. */
  async take(sessionId: string): Promise<Schemas["Attachment"][]> {
    const items = this.files.get();
    const uploads = items.map((item) =>
      this.upload(item, sessionId).catch((error) =>
        item.abort.signal.aborted ? undefined : Promise.reject(error),
      ),
    );
    const uploaded = await Promise.all(uploads);
    const kept = uploaded.flatMap((it, index) => (it && !items[index]?.abort.signal.aborted ? [it] : []));
    this.remove(items.map(({ id }) => id));
    return kept;
  }

  private upload(item: TrayFile, sessionId: string): Promise<Schemas["Attachment"]> {
    if (item.sending?.sessionId === sessionId) return item.sending.done;
    const update = (change: Partial<TrayFile>) =>
      this.files.set(this.files.get().map((it) => (it.id === item.id ? { ...it, ...change } : it)));
    const done = shrink(item.file as File).then(async (file) => {
      const response = await upload({
        method: "POST",
        url: appUrl(`api/v1/sessions/${sessionId}/attachments?name=${encodeURIComponent(file.name)}`),
        body: file,
        signal: item.abort.signal,
        onProgress: (progress) => update({ progress }),
      });
      return response.json();
    });
    update({ sending: { sessionId, done }, progress: 0, error: undefined });
    done.then(
      () => update({ progress: undefined }),
      (error) => update({ sending: undefined, progress: undefined, error: messageOf(error) }),
    );
    return done;
  }
}

export const draftKeyOf = (userId: string, sessionId = "new") => `${userId}:${sessionId}`;

const trays = new Map<string, Tray>();

/** Like a draft's text, they are still there after a look at another chat. */
export function trayOf(draftKey: string): Tray {
  const tray = trays.get(draftKey) ?? new Tray();
  trays.set(draftKey, tray);
  return tray;
}
