import { Fragment } from "react";
import { api, queryClient, unwrap } from "@/api";
import { ScopeChip } from "@/features/scopes/ScopeChip";
import { Orphaned } from "@/features/scopes/unsaved";
import { useEditing } from "@/features/scopes/useEditing";
import { useScope } from "@/features/scopes/useScopes";
import { Subpage } from "@/features/settings/Subpage";
import { Markdown } from "@/markdown/Markdown";
import { Banner, Card, SettingsSection, Stack } from "@/ui";
import { ProfileForm } from "./ProfileForm";
import { DefaultChip, ProfileMenu } from "./ProfileMenu";
import styles from "./profiles.module.css";
import { profilesQuery } from "./queries";
import { FIELD_LABELS, useWords, valuesOf } from "./values";
import { LIST, POLICIES, type Profile } from "./wording";

const FACTS = [
  "model_id",
  "effort",
  "fallback_model_ids",
  "toolsets",
  "skills",
  "with_achievements",
] as const;

export function ProfileDetails({ profile }: { profile: Profile }) {
  const owner = useScope(profile.scope.id);
  return (
    <Subpage
      parent={LIST}
      title={profile.name}
      meta={
        <>
          <ScopeChip scope={profile.scope} />
          <DefaultChip profile={profile} />
        </>
      }
      actions={<ProfileMenu profile={profile} />}
    >
      {owner && (owner.canWrite ? <Editable profile={profile} /> : <ReadOnly profile={profile} />)}
    </Subpage>
  );
}

function Editable({ profile }: { profile: Profile }) {
  const { id, version } = profile;
  const editing = useEditing({
    id,
    subject: "profiles",
    stored: valuesOf(profile),
    async send(changes) {
      const body = { ...changes, version };
      const saved = await unwrap(api.PATCH("/api/v1/profiles/{id}", { params: { path: { id } }, body }));
      queryClient.setQueryData(profilesQuery.queryKey, (all) =>
        all?.map((it) => (it.id === id ? saved : it)),
      );
    },
  });
  return <ProfileForm editing={editing} scopeId={profile.scope.id} isBuiltIn={profile.is_default} />;
}

function ReadOnly({ profile }: { profile: Profile }) {
  const words = useWords()(valuesOf(profile));
  const policy = POLICIES.find(({ value }) => value === profile.approval_policy);
  return (
    <Stack gap={24}>
      <Banner>
        Only {profile.scope.kind === "team" ? "admins" : "the project's owners and editors"} can change this
        profile. Duplicate it to make your own.
      </Banner>
      <Orphaned id={profile.id} field="persona" />
      {profile.description && <p dir="auto">{profile.description}</p>}
      <Card>
        <dl className={styles.facts}>
          {FACTS.map((field) => (
            <Fragment key={field}>
              <dt>{FIELD_LABELS[field]}</dt>
              <dd>{words[field]}</dd>
            </Fragment>
          ))}
          <dt>{FIELD_LABELS.approval_policy}</dt>
          <dd>
            {policy?.label}. {policy?.effect}
          </dd>
        </dl>
      </Card>
      {profile.persona && (
        <SettingsSection title="Persona">
          <Card>
            <Markdown text={profile.persona} />
          </Card>
        </SettingsSection>
      )}
    </Stack>
  );
}
