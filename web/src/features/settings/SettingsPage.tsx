import {
  Bell,
  Bot,
  Boxes,
  ChartColumn,
  Fingerprint,
  FolderCog,
  Globe,
  History,
  KeyRound,
  type LucideIcon,
  Mail,
  PackageOpen,
  Plug,
  Puzzle,
  Server,
  SlidersHorizontal,
  UserRound,
  Users,
} from "lucide-react";
import { type ComponentType, lazy, Suspense } from "react";
import { useParams, useSearchParams } from "wouter";
import { useMe } from "@/features/users/useMe";
import { useIsPhone } from "@/lib/media";
import { type Section, SettingsLayout } from "@/shell";
import { SkeletonLines } from "@/ui";

type Entry = [slug: string, label: string, icon: LucideIcon, load: () => Promise<ComponentType>];

/** Each section's code is fetched when it is opened. */
function group(name: string, entries: Entry[]): Section[] {
  return entries.map(([slug, label, icon, load]) => {
    const Content = lazy(async () => ({ default: await load() }));
    const content = (
      <Suspense key={slug} fallback={<SkeletonLines />}>
        <Content />
      </Suspense>
    );
    return { slug, label, icon, group: name, content };
  });
}

const FOR_EVERYONE = [
  ...group("You", [
    ["account", "Account", UserRound, async () => (await import("@/features/users/Account")).Account],
    [
      "preferences",
      "Preferences",
      SlidersHorizontal,
      async () => (await import("./Preferences")).Preferences,
    ],
    [
      "notifications",
      "Notifications",
      Bell,
      async () => (await import("@/features/notifications/NotificationSettings")).default,
    ],
    ["api-keys", "API keys", KeyRound, async () => (await import("@/features/auth/ApiKeys")).ApiKeys],
    [
      "import",
      "Move in from Hermes",
      PackageOpen,
      async () => (await import("@/features/imports/MoveIn")).MoveIn,
    ],
  ]),
  ...group("Agent", [
    ["profiles", "Profiles", Bot, async () => (await import("@/features/profiles/ProfileSettings")).default],
    [
      "workspaces",
      "Workspaces",
      FolderCog,
      async () => (await import("@/features/workspaces/WorkspaceSettings")).default,
    ],
    ["mcp", "MCP servers", Plug, async () => (await import("@/features/mcp/McpSettings")).default],
  ]),
];

const RECORDS = group("Records", [
  ["usage", "Usage", ChartColumn, async () => (await import("@/features/spending/UsageSettings")).default],
  ["activity", "Activity", History, async () => (await import("@/features/activity/ActivityLog")).default],
]);

const FOR_ADMINS = group("Team", [
  ["people", "People", Users, async () => (await import("@/features/users/People")).People],
  ["sso", "Single sign-on", Fingerprint, async () => (await import("@/features/sso/SsoSettings")).default],
  ["mail", "Mail", Mail, async () => (await import("@/features/mail/MailSettings")).default],
  ["models", "Models", Boxes, async () => (await import("@/features/models/ModelSettings")).ModelSettings],
  [
    "web-search",
    "Web search",
    Globe,
    async () => (await import("@/features/network/WebSearchSettings")).default,
  ],
  ["plugins", "Plugins", Puzzle, async () => (await import("@/features/plugins/PluginsSection")).default],
  ["workers", "Workers", Server, async () => (await import("@/features/workers/WorkerSettings")).default],
]);

export default function SettingsPage() {
  const { section } = useParams<{ section?: string }>();
  const sections = [...FOR_EVERYONE, ...(useMe().role === "admin" ? FOR_ADMINS : []), ...RECORDS];
  const [params] = useSearchParams();
  const showsItem = section && ["profile", "workspace", "server", "plugin"].some((item) => params.has(item));
  // A phone's back arrow leads to the root, and from one item it should lead to that item's list.
  const root = useIsPhone() && showsItem ? `/settings/${section}` : "/settings";
  return <SettingsLayout title="Settings" root={root} back="/more" sections={sections} slug={section} />;
}
