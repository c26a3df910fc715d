import { allPages, api, queryClient, unwrap } from "@/api";
import { followSession, type Notice, onNotice } from "@/features/events/stream";
import { sessionQuery } from "@/features/sessions/queries";
import { createStore } from "@/lib/store";
import { type Action, EMPTY, joins, lastNumber, type Page, reduce } from "./reducer";

const PAGE = 80;
/** Enough to reach what is held already, after an ordinary turn. */
const CHECKED = 12;
/** Further behind than this, what is held is dropped and not joined. */
const MAX_CAUGHT_UP = 600;
const KEPT_CHATS = 12;
const GATHER_MS = 40;
/** Twenty times a second reads as a flow, and leaves a slow processor time for the reader. */
const SHOW_EVERY_MS = 50;

/** The first row in view, a message of it, and how far the row's top is above the view's. */
export interface Place {
  number: number;
  key: string;
  offset: number;
}

/** One chat's messages and runs, kept current while it is open and remembered for a while after. */
export class Chat {
  /** However fast the words come, they change it only every `SHOW_EVERY_MS`. */
  readonly shown = createStore(EMPTY);
  /** Why the last fetch failed. */
  readonly failure = createStore<Error | undefined>(undefined);
  /** Where the reader last was, unless they were following the end. */
  place: Place | undefined;
  private state = EMPTY;
  private showing: ReturnType<typeof setTimeout> | undefined;
  private shownAt = 0;
  private isOpen = false;
  private isStale = true;
  private gathering: ReturnType<typeof setTimeout> | undefined;
  /** Fetches run one after another, so that each starts from what the last one left. */
  private work = Promise.resolve();
  private isPaging = false;

  constructor(readonly id: string) {}

  /** Follows it until the returned function is called. */
  open(): () => void {
    this.isOpen = true;
    const unfollow = followSession(this.id, (event) => {
      this.dispatch(event);
      const isResumed = event.type === "step_reset" && event.reason === "resumed";
      if (event.type === "done" || event.type === "waiting" || isResumed) this.markStale();
    });
    return () => {
      this.isOpen = false;
      unfollow();
      this.dispatch({ type: "unfollowed" });
    };
  }

  /** Makes sure that the message of this number is held, or without one the newest. */
  reach(number?: number): Promise<void> {
    return this.enqueue(async () => {
      const { stored, isLoaded, newerCursor } = this.state;
      if (number !== undefined && !stored.some((it) => it.number === number)) {
        const [page] = await Promise.all([this.fetchPage({ around: number }), this.fetchUnfinished()]);
        this.dispatch({ type: "around", page });
      } else if (!isLoaded || this.isStale || (number === undefined && newerCursor)) {
        await this.catchUp(number === undefined);
      }
    });
  }

  refresh(): Promise<void> {
    this.isStale = true;
    return this.enqueue(async () => {
      if (this.isStale) await this.catchUp(false);
    });
  }

  extend(side: "older" | "newer"): void {
    if (this.isPaging || this.failure.get()) return;
    this.isPaging = true;
    void this.enqueue(async () => {
      const cursor = this.state[`${side}Cursor`];
      const fetching = cursor ? this.fetchPage({ cursor }) : undefined;
      const page = await Promise.resolve(fetching).finally(() => {
        this.isPaging = false;
      });
      if (page) this.dispatch({ type: side, page });
    });
  }

  /** Fetches all that follows what is held. */
  holdRest(): Promise<void> {
    return this.enqueue(async () => {
      while (this.state.newerCursor)
        this.dispatch({ type: "newer", page: await this.fetchPage({ cursor: this.state.newerCursor }) });
    });
  }

  /** The number of the chat's last message, unless only an earlier part is held. */
  get end(): number | undefined {
    const { stored, heard, newerCursor } = this.shown.get();
    return newerCursor ? undefined : Math.max(lastNumber(stored), lastNumber(heard));
  }

  notice(notice: Notice): void {
    const concerns = (id: string) => id === this.id || this.state.unfinished.some((run) => run.id === id);
    // An import may have added to any chat, and announces only one.
    if (notice.type === "resync" || notice.kind === "import" || concerns(notice.id)) this.markStale();
  }

  private markStale() {
    this.isStale = true;
    if (!this.isOpen) return;
    this.gathering ??= setTimeout(() => {
      this.gathering = undefined;
      if (this.isStale) void this.refresh();
    }, GATHER_MS);
  }

  private async catchUp(wantsNewest: boolean) {
    this.isStale = false;
    const isInTheMiddle = this.state.newerCursor !== null && !wantsNewest;
    // The queue first: a message that leaves it meanwhile is then in the page, and not in neither.
    const runs = this.state.isLoaded ? await this.unfinishedRuns() : undefined;
    await Promise.all([
      isInTheMiddle ? this.checkHeld() : this.fetchNewest(),
      runs ?? this.fetchUnfinished(),
    ]);
    if (runs) this.dispatch({ type: "unfinished", runs });
  }

  private async fetchNewest() {
    const { stored, heard, newerCursor } = this.state;
    const heardThrough = Math.max(lastNumber(stored), lastNumber(heard));
    const canJoin = stored.length > 0 && !newerCursor;
    let page = await this.fetchPage({ limit: canJoin ? CHECKED : PAGE });
    const leavesGap = (it: Page) => !joins(it, stored) && (it.items[0]?.number ?? 0) > lastNumber(stored);
    while (canJoin && page.next_cursor && leavesGap(page) && page.items.length < MAX_CAUGHT_UP) {
      const older = await this.fetchPage({ cursor: page.next_cursor });
      page = { ...older, items: [...older.items, ...page.items], runs: [...older.runs, ...page.runs] };
    }
    this.dispatch({ type: "newest", page, heardThrough });
  }

  /** If the last message held still stands, so do all the others. */
  private async checkHeld() {
    const around = lastNumber(this.state.stored);
    const { items } = await this.fetchPage({ around, limit: 1 });
    if (lastNumber(items) !== around)
      this.dispatch({ type: "around", page: await this.fetchPage({ around }) });
  }

  private async fetchUnfinished() {
    if (!this.state.isLoaded) {
      this.isStale = false;
      if (!(await queryClient.fetchQuery(sessionQuery(this.id))).busy) return;
    }
    this.dispatch({ type: "unfinished", runs: await this.unfinishedRuns() });
  }

  private async unfinishedRuns() {
    const path = { id: this.id };
    const newestFirst = await allPages((query) =>
      api.GET("/api/v1/sessions/{id}/runs", { params: { path, query: { ...query, unfinished: true } } }),
    );
    return newestFirst.reverse();
  }

  private fetchPage(query: { limit?: number; cursor?: string; around?: number }) {
    const params = { path: { id: this.id }, query: { limit: PAGE, ...query } };
    return unwrap(api.GET("/api/v1/sessions/{id}/messages", { params }));
  }

  private enqueue(job: () => Promise<void>): Promise<void> {
    this.work = this.work.then(job).then(
      () => this.failure.set(undefined),
      (error: Error) => {
        this.isStale = true;
        this.failure.set(error);
      },
    );
    return this.work;
  }

  private dispatch(action: Action) {
    this.state = reduce(this.state, action);
    const show = () => {
      clearTimeout(this.showing);
      this.showing = undefined;
      this.shownAt = performance.now();
      this.shown.set(this.state);
    };
    // Not an animation frame, which would join React's work and the browser's in one long task.
    if ("run_id" in action)
      this.showing ??= setTimeout(show, this.shownAt + SHOW_EVERY_MS - performance.now());
    else show();
  }
}

const chats = new Map<string, Chat>();

onNotice((notice) => {
  for (const chat of chats.values()) chat.notice(notice);
});

export function chatOf(id: string): Chat {
  const chat = chats.get(id) ?? new Chat(id);
  chats.delete(id);
  chats.set(id, chat);
  for (const oldest of [...chats.keys()].slice(0, -KEPT_CHATS)) chats.delete(oldest);
  return chat;
}
