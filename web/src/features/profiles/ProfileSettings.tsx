import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useSearchParams } from "wouter";
import { ByOwner, OwnedRow } from "@/features/scopes/ByOwner";
import { Orphaned, UnsavedChip } from "@/features/scopes/unsaved";
import { formatCount } from "@/lib/format";
import { ButtonLink, Chip, EmptyState, SettingsSection } from "@/ui";
import { Loaded } from "@/ui/forms";
import { NewProfile } from "./NewProfile";
import { ProfileDetails } from "./ProfileDetails";
import { DefaultChip, ProfileMenu } from "./ProfileMenu";
import { profilesQuery } from "./queries";
import { useWords, valuesOf } from "./values";
import { hrefOf, LIST, type Profile } from "./wording";

export default function ProfileSettings() {
  const [params] = useSearchParams();
  const id = params.get("profile");
  return (
    <Loaded query={useQuery(profilesQuery)}>
      {(profiles) => {
        if (!id) return <AllProfiles profiles={profiles} />;
        const find = (wanted: string | null) => profiles.find((each) => each.id === wanted);
        const [profile, original] = [find(id), find(params.get("from"))];
        if (id === "new") return <NewProfile key={original?.id} original={original} />;
        return profile ? <ProfileDetails key={id} profile={profile} /> : <Missing id={id} />;
      }}
    </Loaded>
  );
}

function Missing({ id }: { id: string }) {
  return (
    <>
      <EmptyState
        title="There is no such profile"
        action={<ButtonLink href={LIST.href}>{LIST.label}</ButtonLink>}
      >
        It may have been deleted, or not shared with you.
      </EmptyState>
      <Orphaned id={id} field="persona" />
    </>
  );
}

function AllProfiles({ profiles }: { profiles: Profile[] }) {
  return (
    <SettingsSection
      title="Your profiles"
      description="Each is an agent with its own persona, model, tools and memory. A chat can use its owner's profiles and the team's."
      action={
        <ButtonLink href={hrefOf({ id: "new" })} icon={Plus}>
          New profile
        </ButtonLink>
      }
    >
      <ByOwner items={profiles} heading="h3">
        {(profile) => <ProfileRow key={profile.id} profile={profile} />}
      </ByOwner>
    </SettingsSection>
  );
}

function ProfileRow({ profile }: { profile: Profile }) {
  const words = useWords()(valuesOf(profile));
  const facts = [
    profile.model_id ? words.model_id : "Default model",
    profile.toolsets ? formatCount(profile.toolsets.length, "toolset") : "All tools",
    words.approval_policy,
  ];
  return (
    <OwnedRow
      href={hrefOf(profile)}
      name={profile.name}
      chips={
        <>
          {profile.is_default && <Chip>Built in</Chip>}
          <DefaultChip profile={profile} />
          <UnsavedChip id={profile.id} />
        </>
      }
      description={profile.description}
      meta={facts.join(" · ")}
      menu={<ProfileMenu profile={profile} />}
    />
  );
}
