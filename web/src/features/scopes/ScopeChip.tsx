import { FolderKanban, UserRound, Users } from "lucide-react";
import type { Schemas } from "@/api";
import { Chip } from "@/ui";
import { useScope } from "./useScopes";

const ICONS = { user: UserRound, project: FolderKanban, team: Users };

export function ScopeChip({ scope }: { scope: Schemas["Scope"] }) {
  return <Chip icon={ICONS[scope.kind]}>{useScope(scope.id)?.label ?? "A project"}</Chip>;
}
