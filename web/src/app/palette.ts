import { Archive, Keyboard, PackageOpen, Plus, SquarePen, Users } from "lucide-react";
import { newProject } from "@/features/projects/newProject";
import { showPalette } from "@/features/search/Palette";
import { MORE } from "./more";
import { destinations } from "./routes";
import { showShortcutHelp } from "./ShortcutHelp";

export { showShortcutHelp };

export function showAppPalette(): void {
  const inSidebar = destinations.filter(({ only }) => only !== "phone");
  const places = [...inSidebar, ...MORE.filter(({ href }) => !inSidebar.some((each) => each.href === href))];
  showPalette([
    { label: "New chat", icon: SquarePen, target: "/" },
    ...places.map(({ label, icon, href }) => ({ label, icon, target: href })),
    { label: "Archived chats", icon: Archive, target: "/chats?archived=true" },
    { label: "Projects", icon: Users, target: "/projects" },
    { label: "New project", icon: Plus, target: newProject },
    { label: "New schedule", icon: Plus, target: "/schedules/new" },
    { label: "Move in from Hermes", icon: PackageOpen, target: "/import" },
    { label: "Keyboard shortcuts", icon: Keyboard, target: showShortcutHelp },
  ]);
}
