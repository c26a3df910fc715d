import { useQuery } from "@tanstack/react-query";
import { Brain } from "lucide-react";
import { useLocation, useSearchParams } from "wouter";
import type { Schemas } from "@/api";
import { profilesQuery } from "@/features/profiles/queries";
import { projectsQuery } from "@/features/projects/queries";
import shared from "@/features/scopes/scopes.module.css";
import { type Scope, useScopes } from "@/features/scopes/useScopes";
import { mySettingsQuery } from "@/features/settings/queries";
import { FailedPage, LoadingPage, NotFoundPage, Page } from "@/shell";
import { Banner, EmptyState, Select, Stack, Tabs } from "@/ui";
import { Loaded } from "@/ui/forms";
import { Entry } from "./Entry";
import { MemoryList } from "./MemoryList";
import styles from "./memory.module.css";
import { type Memory, memoriesQuery, memoryHref, removedQuery } from "./queries";

const AUDIENCES = {
  user: "What the agent knows when a private chat of yours begins. Only you see it.",
  project: "What the agent knows when a chat of this project begins. Its members see it.",
  team: "What the agent knows when any chat begins. Everyone sees it, and only admins change it.",
};

export default function MemoryPage() {
  const [params] = useSearchParams();
  const scopes = useScopes();
  const memories = useQuery(memoriesQuery);
  const profiles = useQuery(profilesQuery);
  const settings = useQuery(mySettingsQuery);
  const projects = useQuery(projectsQuery);
  const failed = [memories, profiles, settings, projects].find(({ data, isError }) => isError && !data);
  if (failed?.error) return <FailedPage error={failed.error} onRetry={failed.refetch} />;
  if (!memories.data || !profiles.data || !settings.data || !projects.data) return <LoadingPage />;

  // A link to a memory cannot always tell whether it is the team's.
  const ownerId = memories.data.find(({ id }) => id === params.get("edit"))?.scope.id ?? params.get("owner");
  const owner = ownerId === null ? scopes[0] : scopes.find(({ id }) => id === ownerId);
  const usable = profiles.data.filter(({ scope }) => scope.id === owner?.id || scope.kind === "team");
  const named = (wanted?: string | null) => usable.find(({ id }) => id === wanted);
  const profile =
    named(params.get("profile")) ?? named(settings.data.profile_id) ?? usable.find((it) => it.is_default);
  if (!owner || !profile) return <NotFoundPage />;
  return (
    <Page title="Memory" back="/more">
      <Remembered all={memories.data} owner={owner} profile={profile} profiles={usable} />
    </Page>
  );
}

interface RememberedProps {
  all: Memory[];
  owner: Scope;
  profile: Schemas["Profile"];
  profiles: Schemas["Profile"][];
}

const counted = (label: string, { length }: unknown[]) => (length > 0 ? `${label} (${length})` : label);

function Remembered({ all, owner, profile, profiles }: RememberedProps) {
  const [, navigate] = useLocation();
  const show = useSearchParams()[0].get("show") === "removed" ? "removed" : "";
  const scopes = useScopes();
  const place = { scope_id: owner.id, profile_id: profile.id };
  const go = (change: Parameters<typeof memoryHref>[0]) =>
    navigate(memoryHref({ owner: owner.id, profile: profile.id, show, ...change }));
  const ownedBy = (id: string) => all.filter(({ scope }) => scope.id === id);
  const keptBy = (id: string) => ownedBy(owner.id).filter(({ profile_id }) => profile_id === id);
  const entries = keptBy(profile.id);
  const removed = useQuery(removedQuery(place));
  const tabs = [
    { value: "kept", label: "Remembered", count: entries.length },
    { value: "removed", label: "Removed", count: removed.data?.length },
  ];

  return (
    <Stack>
      <div className={styles.place}>
        <Select label="Owner" value={owner.id} onChange={({ target }) => go({ owner: target.value })}>
          {scopes.map(({ id, label }) => (
            <option key={id} value={id}>
              {counted(label, ownedBy(id))}
            </option>
          ))}
        </Select>
        <Select label="Profile" value={profile.id} onChange={({ target }) => go({ profile: target.value })}>
          {profiles.map(({ id, name, scope, is_default }) => (
            <option key={id} value={id}>
              {counted(scope.id !== owner.id && !is_default ? `${name}, the team's` : name, keptBy(id))}
            </option>
          ))}
        </Select>
      </div>
      <p className={styles.muted}>
        {AUDIENCES[owner.kind]}{" "}
        {owner.kind === "project" && !owner.canWrite && "As a viewer you cannot change it."}
      </p>
      {profile.toolsets?.includes("memory") === false && (
        <Banner tone="warn">
          This profile has its Memory tools off, so its chats are told none of this.
        </Banner>
      )}
      <Tabs
        label="Memories"
        className={styles.tabs}
        tabs={tabs}
        value={show || "kept"}
        onChange={(tab) => go({ show: tab === "removed" ? tab : "" })}
      >
        <div key={`${owner.id} ${profile.id}`}>
          {show ? (
            <Loaded query={removed}>{(gone) => <Removed entries={gone} canWrite={owner.canWrite} />}</Loaded>
          ) : (
            (["user", "memory"] as const).map((target) => (
              <MemoryList
                key={target}
                {...{ target, owner, place }}
                memories={[...entries, ...(removed.data ?? [])]}
              />
            ))
          )}
        </div>
      </Tabs>
    </Stack>
  );
}

function Removed({ entries, canWrite }: { entries: Memory[]; canWrite: boolean }) {
  if (entries.length === 0) {
    return (
      <EmptyState icon={Brain} title="Nothing has been removed">
        What a person or the agent removes waits here, until it is brought back or deleted for good.
      </EmptyState>
    );
  }
  return (
    <ul aria-label="Removed" className={shared.list}>
      {entries
        .toSorted((one, other) => Date.parse(other.updated_at) - Date.parse(one.updated_at))
        .map((memory) => (
          <Entry key={memory.id} memory={memory} canWrite={canWrite} />
        ))}
    </ul>
  );
}
