import { Boxes, FolderCog, KeyRound, SlidersHorizontal, UserRound, Users } from "lucide-react";
import { useParams } from "wouter";
import { ApiKeys } from "@/features/auth/ApiKeys";
import { ModelSettings } from "@/features/models/ModelSettings";
import { People } from "@/features/users/People";
import { Profile } from "@/features/users/Profile";
import { useMe } from "@/features/users/useMe";
import { WorkspaceSettings } from "@/features/workspaces/WorkspaceSettings";
import { type Section, SettingsLayout } from "@/shell";
import { Preferences } from "./Preferences";

const OWN: Section[] = [
  { slug: "profile", label: "Profile", icon: UserRound, group: "You", content: <Profile /> },
  {
    slug: "preferences",
    label: "Preferences",
    icon: SlidersHorizontal,
    group: "You",
    content: <Preferences />,
  },
  { slug: "workspaces", label: "Workspaces", icon: FolderCog, group: "You", content: <WorkspaceSettings /> },
  { slug: "api-keys", label: "API keys", icon: KeyRound, group: "You", content: <ApiKeys /> },
];

const FOR_ADMINS: Section[] = [
  { slug: "people", label: "People", icon: Users, group: "Team", content: <People /> },
  { slug: "models", label: "Models", icon: Boxes, group: "Team", content: <ModelSettings /> },
];

export default function SettingsPage() {
  const { section } = useParams<{ section?: string }>();
  const sections = useMe().role === "admin" ? [...OWN, ...FOR_ADMINS] : OWN;
  return <SettingsLayout title="Settings" root="/settings" sections={sections} slug={section} />;
}
