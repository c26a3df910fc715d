import { ChevronDown, FolderCog } from "lucide-react";
import { useLocation, useSearchParams } from "wouter";
import { usePathname } from "wouter/use-browser-location";
import { useWorkspaces } from "@/features/workspaces/useWorkspaces";
import { useIsWide } from "@/lib/media";
import { basePath } from "@/lib/urls";
import { FailedPage, LoadingPage, NotFoundPage, Page } from "@/shell";
import { Button, IconLink, Picker } from "@/ui";
import { FileBrowser } from "./FileBrowser";
import styles from "./files.module.css";
import { decodePath, routeOf } from "./paths";

export default function FilesPage() {
  const [, navigate] = useLocation();
  const wantedId = useSearchParams()[0].get("workspace");
  // The router's own parameter is half decoded, which loses names with a percent sign.
  const place = decodePath(usePathname().slice(`${basePath()}/files/`.length));
  const isWide = useIsWide();
  const { data: workspaces, error, refetch } = useWorkspaces();
  if (!workspaces) return error ? <FailedPage error={error} onRetry={refetch} /> : <LoadingPage />;

  const workspace = workspaces.find(({ id, is_default, project_id }) =>
    wantedId ? id === wantedId : is_default && !project_id,
  );
  if (!workspace) return <NotFoundPage />;
  const label = workspace.project_id ? `${workspace.owner} · ${workspace.name}` : workspace.name;

  const switcher = (
    <Picker
      label="Workspace"
      options={workspaces.map(({ id, name, owner }) => ({ value: id, label: name, group: owner }))}
      value={workspace.id}
      onChange={(id) => navigate(routeOf(id, ""))}
      trigger={
        <Button variant="ghost" aria-label={`Workspace: ${label}`} className={styles.switcher}>
          <span className="truncate">{label}</span>
          <ChevronDown />
        </Button>
      }
    />
  );
  return (
    <Page
      title="Files"
      layout="fill"
      meta={switcher}
      actions={<IconLink href="/settings/workspaces" icon={FolderCog} label="Manage workspaces" />}
    >
      <FileBrowser
        key={workspace.id}
        workspaceId={workspace.id}
        canEdit={workspace.canEdit}
        place={place}
        go={(next, options) => next !== place && navigate(routeOf(workspace.id, next), options)}
        withTree={isWide}
      />
    </Page>
  );
}
