import { useInfiniteQuery } from "@tanstack/react-query";
import {
  AtSign,
  Bell,
  CalendarCheck,
  CalendarX,
  CheckCheck,
  ClipboardCheck,
  Eye,
  Hand,
  type LucideIcon,
  MessageCircleQuestion,
  Settings,
  Wallet,
} from "lucide-react";
import { Link, useSearchParams } from "wouter";
import { excerptOf } from "@/features/inbox/excerpt";
import { cx } from "@/lib/cx";
import { useIsPhone } from "@/lib/media";
import { attempt, LoadMore, Page } from "@/shell";
import {
  Button,
  ButtonLink,
  EmptyState,
  IconButton,
  IconLink,
  Segmented,
  SkeletonLines,
  Stack,
  Time,
} from "@/ui";
import styles from "./List.module.css";
import { useUnreadCount } from "./presence";
import { markRead, type Notification, notificationsQuery, routeOf } from "./queries";
import type { Kind } from "./wording";

const SETTINGS = "/settings/notifications";
const FILTERS = [
  { value: "all", label: "All" },
  { value: "unread", label: "Unread" },
] as const;

const LOOKS: Record<Kind, [LucideIcon, tone?: string]> = {
  schedule_finished: [CalendarCheck, styles.ok],
  schedule_failed: [CalendarX, styles.danger],
  approval: [Hand, styles.warn],
  question: [MessageCircleQuestion, styles.warn],
  review: [Eye],
  reviewed: [ClipboardCheck],
  mention: [AtSign],
  budget: [Wallet, styles.warn],
  test: [Bell],
};

export default function NotificationsPage() {
  const [params, setParams] = useSearchParams();
  const onlyUnread = params.get("unread") === "true";
  const pages = useInfiniteQuery(notificationsQuery(onlyUnread));
  const items = pages.data?.pages.flatMap((page) => page.items);
  const actions = (
    <>
      {useUnreadCount() > 0 && <MarkAll />}
      <IconLink href={SETTINGS} icon={Settings} label="Notification settings" />
    </>
  );
  if (items?.length === 0 && !onlyUnread) {
    return (
      <Page title="Notifications" back="/more">
        <EmptyState
          icon={Bell}
          title="No notifications yet"
          action={<ButtonLink href={SETTINGS}>Choose what reaches you</ButtonLink>}
        >
          Results of schedules, approvals, reviews and mentions will be listed here.
        </EmptyState>
      </Page>
    );
  }
  return (
    <Page title="Notifications" back="/more" actions={actions}>
      <Stack>
        <div>
          <Segmented
            label="Show"
            options={FILTERS}
            value={onlyUnread ? "unread" : "all"}
            onChange={(filter) => setParams(filter === "unread" ? { unread: "true" } : {})}
          />
        </div>
        {pages.isPending && <SkeletonLines />}
        {items?.length === 0 && <EmptyState icon={CheckCheck} title="You have read everything" />}
        {items && items.length > 0 && (
          <ul aria-label="Notifications" className={styles.list}>
            {items.map((item) => (
              <Item key={item.id} item={item} />
            ))}
          </ul>
        )}
        <LoadMore pages={pages} />
      </Stack>
    </Page>
  );
}

function MarkAll() {
  const button = {
    icon: CheckCheck,
    onClick: () => attempt("They were not marked as read.", () => markRead()),
  };
  if (useIsPhone()) return <IconButton label="Mark all as read" {...button} />;
  return (
    <Button variant="ghost" {...button}>
      Mark all as read
    </Button>
  );
}

function Item({ item }: { item: Notification }) {
  const { id, kind, title, text, read, created_at } = item;
  // A later server may know kinds that this page does not.
  const [Icon, tone] = LOOKS[kind] ?? [Bell];
  return (
    <li>
      <Link
        href={routeOf(item)}
        data-row
        className={cx(styles.item, !read && styles.unread)}
        onClick={() => read || markRead([id]).catch(() => {})}
      >
        <Icon className={cx(styles.icon, tone)} />
        <span dir="auto" className={styles.title}>
          {title}
        </span>{" "}
        {text && (
          <span dir="auto" className={styles.text}>
            {excerptOf(text)}
          </span>
        )}{" "}
        <Time value={created_at} format="ago" />{" "}
        {!read && (
          <span className={styles.dot}>
            <span className="visually-hidden">Unread</span>
          </span>
        )}
      </Link>
    </li>
  );
}
