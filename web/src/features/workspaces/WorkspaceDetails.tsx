import { Folder } from "lucide-react";
import { NetworkSection } from "@/features/network/NetworkSection";
import { SecretsSection } from "@/features/network/SecretsSection";
import { Subpage } from "@/features/settings/Subpage";
import { ButtonLink, Chip, EmptyState } from "@/ui";
import { Loaded } from "@/ui/forms";
import { GrantsSection } from "./GrantsSection";
import { useWorkspaces } from "./useWorkspaces";

const LIST = { href: "/settings/workspaces", label: "All workspaces" };

export function WorkspaceDetails({ id }: { id: string }) {
  return (
    <Loaded query={useWorkspaces()}>
      {(workspaces) => {
        const workspace = workspaces.find((each) => each.id === id);
        if (!workspace) {
          const back = <ButtonLink href={LIST.href}>{LIST.label}</ButtonLink>;
          return (
            <EmptyState title="There is no such workspace" action={back}>
              It may have been deleted, or not shared with you.
            </EmptyState>
          );
        }
        const files = (
          <ButtonLink href={`/files?workspace=${id}`} icon={Folder}>
            Open files
          </ButtonLink>
        );
        return (
          <Subpage parent={LIST} title={workspace.name} meta={<Chip>{workspace.owner}</Chip>} actions={files}>
            <NetworkSection workspace={workspace} canChange={workspace.canManage} />
            <SecretsSection id={id} canChange={workspace.canEdit} />
            <GrantsSection id={id} canChange={workspace.canEdit} />
          </Subpage>
        );
      }}
    </Loaded>
  );
}
