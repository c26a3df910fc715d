import { useQuery } from "@tanstack/react-query";
import { Brain, Check, Copy, Trash2 } from "lucide-react";
import { useLocation } from "wouter";
import { api, queryClient } from "@/api";
import { memoryHref } from "@/features/memory/queries";
import { useEdits } from "@/features/scopes/edits";
import { useScope } from "@/features/scopes/useScopes";
import { mySettingsQuery } from "@/features/settings/queries";
import { attempt } from "@/shell";
import { Chip, confirm, MenuItem, toast } from "@/ui";
import { RowMenu } from "@/ui/forms";
import { hrefOf, PROFILES_HREF, type Profile } from "./wording";

function useIsMyDefault({ id, is_default }: Profile): boolean {
  const settings = useQuery(mySettingsQuery).data;
  return settings !== undefined && (settings.profile_id ? settings.profile_id === id : is_default);
}

export function DefaultChip({ profile }: { profile: Profile }) {
  if (!useIsMyDefault(profile)) return null;
  return (
    <Chip tone="accent" icon={Check}>
      Your default
    </Chip>
  );
}

export function ProfileMenu({ profile }: { profile: Profile }) {
  const { id, name, scope, is_default } = profile;
  const [, navigate] = useLocation();
  const canDelete = useScope(scope.id)?.canWrite && !is_default;
  const isMyDefault = useIsMyDefault(profile);
  const [, updateEdits] = useEdits(id);

  const makeDefault = () =>
    attempt("Your default was not changed.", async () => {
      await api.PATCH("/api/v1/me/settings", { body: { profile_id: is_default ? null : id } });
      await queryClient.invalidateQueries({ queryKey: ["settings"] });
    });

  async function remove() {
    const message = `All that it remembers${scope.kind === "team" ? ", for everyone," : ""} is deleted with it, for good. Its chats go on with the built-in profile.`;
    if (!(await confirm({ title: `Delete ${name}?`, message, action: "Delete profile", danger: true })))
      return;
    await attempt(`${name} was not deleted.`, async () => {
      await api.DELETE("/api/v1/profiles/{id}", { params: { path: { id } } });
      updateEdits(() => []);
      navigate(PROFILES_HREF, { replace: true });
      toast(`Deleted ${name}`);
      await queryClient.invalidateQueries({ queryKey: ["profiles"] });
    });
  }

  return (
    <RowMenu name={name}>
      {!isMyDefault && (
        <MenuItem icon={Check} onSelect={makeDefault}>
          Make my default
        </MenuItem>
      )}
      <MenuItem icon={Copy} onSelect={() => navigate(`${hrefOf({ id: "new" })}&from=${id}`)}>
        Duplicate
      </MenuItem>
      <MenuItem
        icon={Brain}
        onSelect={() =>
          navigate(memoryHref({ owner: scope.kind === "project" ? scope.id : "", profile: id }))
        }
      >
        Show its memory
      </MenuItem>
      {canDelete && (
        <MenuItem icon={Trash2} danger onSelect={remove}>
          Delete
        </MenuItem>
      )}
    </RowMenu>
  );
}
