import { BookOpen, Bot, Brain, Folder, Settings } from "lucide-react";
import type { Destination } from "@/shell";

/** The places under a phone's More tab, which the palette offers too. */
export const MORE: Destination[] = [
  { href: "/files", label: "Files", icon: Folder },
  { href: "/skills", label: "Skills", icon: BookOpen },
  { href: "/memory", label: "Memory", icon: Brain },
  { href: "/settings/profiles", label: "Profiles", icon: Bot },
  { href: "/settings", label: "Settings", icon: Settings },
];
