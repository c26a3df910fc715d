import { useInfiniteQuery } from "@tanstack/react-query";
import { CircleCheck } from "lucide-react";
import { Link } from "wouter";
import { messageOf } from "@/api";
import { ChatTitle, describeChat } from "@/features/sessions/ChatTitle";
import { StatusMark } from "@/features/sessions/StatusMark";
import type { Session } from "@/features/sessions/titles";
import { useChats } from "@/features/sessions/useChats";
import { lazyPart } from "@/shell";
import { Banner, Button, SkeletonLines, Time } from "@/ui";
import styles from "./Inbox.module.css";
import { inboxQuery } from "./queries";

const RECENT_CHATS = 6;

const Items = lazyPart(() => import("./Items"), <SkeletonLines count={3} className={styles.loading} />);

/** What needs this person, what is under way, and what they did last. */
export function Inbox() {
  const inbox = useInfiniteQuery(inboxQuery);
  const { sessions: known } = useChats({});
  const sessions = known ?? [];
  const items = inbox.data?.pages.flatMap((page) => page.items) ?? [];
  const unfetched = (inbox.data?.pages[0]?.total ?? 0) - items.length;
  // The lists below would be pushed down a moment later.
  if (inbox.isPending) return <SkeletonLines count={3} className={styles.loading} />;

  const asking = items.filter(({ kind }) => kind === "approval" || kind === "question");
  const running = sessions.filter(({ id, busy }) => busy && !asking.some((it) => it.session_id === id));
  const retry = (
    <Button size="small" onClick={() => inbox.refetch()}>
      Retry
    </Button>
  );
  return (
    <div data-rows className={styles.inbox}>
      {inbox.error && (
        <Banner tone="danger" title="Your inbox could not be loaded." action={retry}>
          {messageOf(inbox.error)}
        </Banner>
      )}
      {items.length > 0 && (
        <section aria-label="Needs you" className={styles.needsYou}>
          <h2>Needs you</h2>
          <Items items={items} />
          {inbox.hasNextPage && (
            <Button variant="ghost" busy={inbox.isFetchingNextPage} onClick={() => inbox.fetchNextPage()}>
              Show more ({unfetched})
            </Button>
          )}
        </section>
      )}
      {items.length === 0 && !inbox.error && (
        <p className={styles.nothing}>
          <CircleCheck /> Nothing needs you.
        </p>
      )}
      {known?.length === 0 && (
        <p className={styles.nothing}>
          <Link href="/import">Move in from Hermes</Link>
        </p>
      )}
      <Chats title="Running" sessions={running} />
      <Chats title="Recent" sessions={sessions.filter(({ busy }) => !busy).slice(0, RECENT_CHATS)} />
    </div>
  );
}

function Chats({ title, sessions }: { title: string; sessions: Session[] }) {
  if (sessions.length === 0) return null;
  return (
    <section aria-label={`${title} chats`} className={styles.chats}>
      <h2>{title}</h2>
      <ul>
        {sessions.map((session) => (
          <li key={session.id}>
            <Link href={`/t/${session.id}`} data-row aria-description={describeChat(session)}>
              <ChatTitle session={session} />
              {session.busy || session.failed_run_id ? (
                <StatusMark session={session} />
              ) : (
                <Time value={session.updated_at} format="ago" />
              )}
            </Link>
          </li>
        ))}
      </ul>
    </section>
  );
}
