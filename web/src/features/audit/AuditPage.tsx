import { useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import type { ReactNode } from "react";
import { useSearchParams } from "wouter";
import { isPluginOff, PluginOff } from "@/features/plugins/notices";
import { profilesQuery } from "@/features/profiles/queries";
import { projectsQuery } from "@/features/projects/queries";
import { mySettingsQuery } from "@/features/settings/queries";
import { useMe } from "@/features/users/useMe";
import { useWorkspaces } from "@/features/workspaces/useWorkspaces";
import { FailedPage, LoadingPage, NotFoundPage, Page } from "@/shell";
import { Button, Select, Stack } from "@/ui";
import { FormError, Loaded, useChange } from "@/ui/forms";
import styles from "./Audit.module.css";
import { Outcome } from "./Outcome";
import { auditQuery, type Subject, startAudit } from "./queries";
import { useView } from "./view";
import { keysOf, SCOPES } from "./wording";

export default function AuditPage() {
  const [params, setParams] = useSearchParams();
  const me = useMe();
  const workspaces = useWorkspaces();
  const profiles = useQuery(profilesQuery);
  const settings = useQuery(mySettingsQuery);
  // Until the projects arrive, an editor would be taken for a viewer.
  const projects = useQuery(projectsQuery);
  const failed = [workspaces, profiles, settings, projects].find(({ data, isError }) => isError && !data);
  if (failed?.error) return <FailedPage error={failed.error} onRetry={failed.refetch} />;
  if (!workspaces.data || !profiles.data || !settings.data || !projects.data) return <LoadingPage />;

  const wantedId = params.get("workspace");
  const workspace = workspaces.data.find(({ id, is_default, project_id }) =>
    wantedId ? id === wantedId : is_default && !project_id,
  );
  const ownerId = workspace?.project_id ?? me.id;
  const usable = profiles.data.filter(({ scope }) => scope.id === ownerId || scope.kind === "team");
  const named = (wanted?: string | null) => usable.find(({ id }) => id === wanted);
  const profile =
    named(params.get("profile")) ?? named(settings.data.profile_id) ?? usable.find((it) => it.is_default);
  if (!workspace || !profile) return <NotFoundPage />;

  const subject = { workspaceId: workspace.id, profileId: profile.id, ownerId, canEdit: workspace.canEdit };
  const choose = (change: { workspace: string } | { profile: string }) =>
    setParams({ workspace: workspace.id, profile: profile.id, ...change });
  return (
    <Page title="Audit" back="/more" layout="wide">
      <Audited subject={subject}>
        <Select
          label="Workspace"
          value={workspace.id}
          onChange={({ target }) => choose({ workspace: target.value })}
        >
          {workspaces.data.map(({ id, name, owner, project_id }) => (
            <option key={id} value={id}>
              {project_id ? `${owner} · ${name}` : name}
            </option>
          ))}
        </Select>
        <Select
          label="Profile"
          value={profile.id}
          onChange={({ target }) => choose({ profile: target.value })}
        >
          {usable.map(({ id, name, scope, is_default }) => (
            <option key={id} value={id}>
              {scope.kind === "team" && !is_default ? `${name}, the team's` : name}
            </option>
          ))}
        </Select>
      </Audited>
    </Page>
  );
}

/** `children` are the pickers of the subject. */
function Audited({ subject, children }: { subject: Subject; children: ReactNode }) {
  const view = useView();
  const audit = useQuery(auditQuery(subject));
  const scope = view.scope ?? audit.data?.report?.scope ?? "full";
  const key = `${subject.workspaceId} ${subject.profileId}`;
  const run = useChange(["audit"], (_key: string) => startAudit(subject, scope));
  // The request may have been for what was picked before.
  const asked = run.variables === key ? run : undefined;
  if (isPluginOff(audit.error)) return <PluginOff name="northstar" title="Audits are turned off" />;
  return (
    <Stack className={styles.page}>
      <div className={styles.controls}>
        {children}
        {subject.canEdit && (
          <>
            <Select
              label="Scope"
              value={scope}
              onChange={({ target }) => view.change({ scope: target.value })}
            >
              {keysOf(SCOPES).map((value) => (
                <option key={value} value={value}>
                  {SCOPES[value]}
                </option>
              ))}
            </Select>
            <Button
              variant="primary"
              icon={Play}
              busy={asked?.isPending || audit.data?.status === "running"}
              onClick={() => run.mutate(key)}
            >
              Run audit
            </Button>
          </>
        )}
      </div>
      <FormError error={asked?.error ?? null} />
      <Loaded query={audit}>{(data) => <Outcome key={key} audit={data} subject={subject} />}</Loaded>
    </Stack>
  );
}
