import {
  Bell,
  BookOpen,
  Bot,
  Brain,
  CalendarClock,
  Folder,
  SearchCheck,
  Settings,
  Trophy,
} from "lucide-react";
import { UnreadCount } from "@/features/notifications/presence";
import type { Destination } from "@/shell";

/** The places under a phone's More tab, which the palette offers too. */
export const MORE: Destination[] = [
  { href: "/notifications", label: "Notifications", icon: Bell, count: UnreadCount },
  { href: "/schedules", label: "Schedules", icon: CalendarClock },
  { href: "/files", label: "Files", icon: Folder },
  { href: "/skills", label: "Skills", icon: BookOpen },
  { href: "/memory", label: "Memory", icon: Brain },
  { href: "/audit", label: "Audit", icon: SearchCheck },
  { href: "/achievements", label: "Achievements", icon: Trophy },
  { href: "/settings/profiles", label: "Profiles", icon: Bot },
  { href: "/settings", label: "Settings", icon: Settings },
];
