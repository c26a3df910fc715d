import { KeyRound, LogIn, type LucideIcon, Settings, ShieldCheck, Trash2, Users } from "lucide-react";
import type { Schemas } from "@/api";

export const CATEGORIES: { id: Schemas["Category"]; name: string; icon: LucideIcon }[] = [
  { id: "sign_in", name: "Sign-ins", icon: LogIn },
  { id: "membership", name: "Membership", icon: Users },
  { id: "key", name: "Keys and secrets", icon: KeyRound },
  { id: "settings", name: "Settings", icon: Settings },
  { id: "approval", name: "Approvals", icon: ShieldCheck },
  { id: "deletion", name: "Deletions", icon: Trash2 },
];
