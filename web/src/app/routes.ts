import {
  Bell,
  BookOpen,
  Brain,
  CalendarClock,
  Ellipsis,
  Folder,
  Inbox,
  MessagesSquare,
  Search,
  SearchCheck,
  SquareKanban,
  Trophy,
} from "lucide-react";
import { InboxCount } from "@/features/inbox/InboxCount";
import { UnreadCount } from "@/features/notifications/presence";
import { MOD_LABEL } from "@/lib/keyboard";
import type { AppRoute, Destination } from "@/shell";

export const loadChat = () => import("@/features/chat/ChatPage");
const loadLink = () => import("@/features/auth/LinkPage");
const loadScheduleForm = () => import("@/features/schedules/FormPage");

/** Every screen, one line each. The first match wins. */
export const routes: AppRoute[] = [
  { path: "/", load: () => import("@/features/chat/NewChatPage") },
  { path: "/t/:id", load: loadChat, frame: "focused" },
  { path: "/chats", load: () => import("@/features/sessions/ChatsPage") },
  { path: "/board", load: () => import("@/features/tasks/board/BoardPage") },
  { path: "/schedules", load: () => import("@/features/schedules/SchedulesPage") },
  { path: "/schedules/new", load: loadScheduleForm },
  { path: "/schedules/:id", load: () => import("@/features/schedules/SchedulePage") },
  { path: "/schedules/:id/edit", load: loadScheduleForm },
  { path: "/schedules/:id/runs/:run", load: () => import("@/features/schedules/RunPage"), frame: "focused" },
  { path: "/notifications", load: () => import("@/features/notifications/NotificationsPage") },
  { path: "/projects", load: () => import("@/features/projects/ProjectsPage") },
  { path: "/projects/:id", load: () => import("@/features/projects/ProjectPage") },
  { path: "/search", load: () => import("@/features/search/SearchPage") },
  { path: "/files/*?", load: () => import("@/features/files/FilesPage") },
  { path: "/skills", load: () => import("@/features/skills/SkillsPage") },
  { path: "/skills/new", load: () => import("@/features/skills/NewSkillPage") },
  { path: "/skills/registry/:slug", load: () => import("@/features/registry/ListingPage") },
  { path: "/skills/:id", load: () => import("@/features/skills/SkillPage") },
  { path: "/memory", load: () => import("@/features/memory/MemoryPage") },
  { path: "/audit", load: () => import("@/features/audit/AuditPage") },
  { path: "/achievements", load: () => import("@/features/achievements/AchievementsPage") },
  { path: "/import/:id?", load: () => import("@/features/imports/ImportPage") },
  { path: "/more", load: () => import("./MorePage") },
  { path: "/settings/:section?", load: () => import("@/features/settings/SettingsPage") },
  { path: "/setup", load: () => import("@/features/auth/SetupPage"), frame: "bare" },
  { path: "/device", load: () => import("@/features/auth/DevicePage"), frame: "bare" },
  { path: "/invite/:token", load: loadLink, frame: "bare" },
  { path: "/reset/:token", load: loadLink, frame: "bare" },
  { path: "/login", load: () => import("@/features/sso/RefusalPage"), frame: "bare" },
];

/** The sidebar's links and a phone's tabs, in order. */
export const destinations: Destination[] = [
  { href: "/", label: "Inbox", icon: Inbox, count: InboxCount },
  { href: "/notifications", label: "Notifications", icon: Bell, only: "desk", count: UnreadCount },
  { href: "/chats", label: "Chats", icon: MessagesSquare, leadsTo: ["/projects", "/import"] },
  { href: "/board", label: "Board", icon: SquareKanban },
  { href: "/schedules", label: "Schedules", icon: CalendarClock, only: "desk" },
  { href: "/search", label: "Search", icon: Search, hint: `${MOD_LABEL} K` },
  { href: "/files", label: "Files", icon: Folder, only: "desk" },
  { href: "/skills", label: "Skills", icon: BookOpen, only: "desk" },
  { href: "/memory", label: "Memory", icon: Brain, only: "desk" },
  { href: "/audit", label: "Audit", icon: SearchCheck, only: "desk" },
  { href: "/achievements", label: "Achievements", icon: Trophy, only: "desk" },
  {
    href: "/more",
    label: "More",
    icon: Ellipsis,
    only: "phone",
    leadsTo: [
      "/notifications",
      "/schedules",
      "/files",
      "/skills",
      "/memory",
      "/audit",
      "/achievements",
      "/settings",
    ],
    count: UnreadCount,
  },
];
