import { useLocation } from "wouter";
import { api, unwrap } from "@/api";
import { ScopeSelect } from "@/features/scopes/ScopeSelect";
import { useEditing } from "@/features/scopes/useEditing";
import { useScopes } from "@/features/scopes/useScopes";
import { Subpage } from "@/features/settings/Subpage";
import { toast } from "@/ui";
import { ProfileForm } from "./ProfileForm";
import { BLANK, valuesOf } from "./values";
import { LIST, type Profile } from "./wording";

/** A blank profile, or a copy of `original`, which may go to another owner. */
export function NewProfile({ original }: { original?: Profile }) {
  const [, navigate] = useLocation();
  const scopes = useScopes();
  const owner = scopes.find(({ id, canWrite }) => canWrite && id === original?.scope.id) ?? scopes[0];
  const start = original ? { ...valuesOf(original), name: `${original.name}-copy` } : BLANK;
  const stored = { ...start, scope_id: owner.id };
  const editing = useEditing({
    id: `new-profile:${original?.id ?? ""}`,
    subject: "profiles",
    stored,
    send: (changes) => unwrap(api.POST("/api/v1/profiles", { body: { ...stored, ...changes } })),
    onSaved({ name }) {
      navigate(LIST.href, { replace: true });
      toast(`Created ${name}`);
    },
  });
  const { scope_id } = editing.values;
  return (
    <Subpage parent={LIST} title={original ? `Duplicate ${original.name}` : "New profile"}>
      <ProfileForm editing={editing} scopeId={scope_id} create="Create profile">
        <ScopeSelect value={scope_id} onChange={(scope_id) => editing.change({ scope_id })} />
      </ProfileForm>
    </Subpage>
  );
}
