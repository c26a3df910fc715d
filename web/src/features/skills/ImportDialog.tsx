import { useState } from "react";
import { BundleDialog } from "@/features/plans/BundleDialog";
import { ScopeSelect } from "@/features/scopes/ScopeSelect";
import { useScopes } from "@/features/scopes/useScopes";
import { importFrom } from "./changes";

export function ImportDialog({ owner, onClose }: { owner: string | null; onClose(): void }) {
  const scopes = useScopes();
  const [wanted, setWanted] = useState(owner);
  const scope = scopes.find(({ id, canWrite }) => canWrite && id === wanted) ?? scopes[0];
  return (
    <BundleDialog
      title="Import skills"
      hint="A folder or a zip with one skill or several, or a lone SKILL.md."
      accept=".zip,.md"
      change={(bundle) => importFrom(bundle, scope.id)}
      onClose={onClose}
    >
      <ScopeSelect value={scope.id} onChange={setWanted} />
    </BundleDialog>
  );
}
