import { useQuery } from "@tanstack/react-query";
import type { Schemas } from "@/api";
import { modelsQuery } from "@/features/models/queries";
import { profilesQuery } from "@/features/profiles/queries";

/** What a chat sets for itself. Null leaves it to the profile, or else to the default. */
export interface Chosen {
  profile_id: string | null;
  model_id: string | null;
  effort: Schemas["Effort"] | null;
  toolsets: Schemas["Toolset"][] | null;
  workspace_id: string | null;
}

/** The profiles that a chat may use: its own scope's and the team's. */
export function useProfiles(projectId: string | null): Schemas["Profile"][] | undefined {
  return useQuery(profilesQuery).data?.filter(
    ({ scope }) => scope.kind === "team" || (projectId ? scope.id === projectId : scope.kind === "user"),
  );
}

/** What a chat with these choices really has. Null toolsets are all of them. */
export function useAgent(chosen: Chosen) {
  const models = useQuery(modelsQuery).data;
  const { data: profiles, isPending } = useQuery(profilesQuery);
  const profile =
    profiles?.find(({ id }) => id === chosen.profile_id) ?? profiles?.find((it) => it.is_default);
  const modelId = chosen.model_id ?? profile?.model_id;
  const fallback = isPending ? undefined : models?.find((it) => it.is_default);
  return {
    profile,
    model: models?.find(({ id }) => id === modelId) ?? fallback,
    effort: chosen.effort ?? profile?.effort ?? null,
    toolsets: chosen.toolsets ?? profile?.toolsets ?? null,
  };
}
