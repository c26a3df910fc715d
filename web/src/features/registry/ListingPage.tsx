import { useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { useState } from "react";
import { Link, useLocation, useParams, useSearchParams } from "wouter";
import { ApiError, messageOf } from "@/api";
import { PlanDialog } from "@/features/plans/PlanDialog";
import { ScopeSelect } from "@/features/scopes/ScopeSelect";
import { useScopes } from "@/features/scopes/useScopes";
import { teamSettingsQuery } from "@/features/settings/queries";
import { install } from "@/features/skills/changes";
import { hrefOf as hrefOfSkill, skillsQuery } from "@/features/skills/queries";
import { Page, showDialog } from "@/shell";
import { Banner, Button, ButtonLink, Row, SkeletonLines, Stack, TextField } from "@/ui";
import { Form, useFields, VERBATIM } from "@/ui/forms";
import { WithRegistry } from "./Address";
import { ListedFiles } from "./ListedFiles";
import { hrefOf, type Listing, listingQuery, REGISTRY_HREF } from "./queries";
import styles from "./registry.module.css";
import { isInstallable, VerdictBanner, VerdictChip } from "./verdicts";

export default function ListingPage() {
  const { slug } = useParams<{ slug: string }>();
  const owner = useSearchParams()[0].get("by") ?? undefined;
  const address = useQuery(teamSettingsQuery).data?.skill_registry_url ?? "";
  const { data, error, isFetching, refetch } = useQuery({
    ...listingQuery(address, slug, { owner }),
    enabled: address !== "",
  });
  const action = data && isInstallable(data.verdict) && (
    <Button
      variant="primary"
      icon={Download}
      onClick={() => showDialog((close) => <InstallDialog listing={data} onClose={close} />)}
    >
      Install
    </Button>
  );
  return (
    <Page title={data?.name ?? slug} back={REGISTRY_HREF} actions={action}>
      <WithRegistry>
        {() => (
          <Stack className={styles.listing}>
            {error && !isFetching && <Failure error={error} slug={slug} onRetry={refetch} />}
            {data ? (
              <>
                <About listing={data} />
                <VerdictBanner verdict={data.verdict} onCheck={refetch} />
                <Installed address={address} listing={data} />
                <ListedFiles address={address} listing={data} />
              </>
            ) : (
              isFetching && <SkeletonLines count={5} />
            )}
          </Stack>
        )}
      </WithRegistry>
    </Page>
  );
}

function About({ listing: { summary, owner, slug, version, verdict, url } }: { listing: Listing }) {
  return (
    <Stack gap={8}>
      {summary && (
        <p dir="auto" className={styles.summary}>
          {summary}
        </p>
      )}
      <Row>
        <VerdictChip verdict={verdict} />
        <p className={styles.note}>
          {owner}/{slug} · Version {version} ·{" "}
          <a href={url} target="_blank" rel="noopener noreferrer">
            Its page in the registry
          </a>
        </p>
      </Row>
    </Stack>
  );
}

function Installed({ address, listing }: { address: string; listing: Listing }) {
  const scopes = useScopes();
  const copies = useQuery(skillsQuery).data?.filter(
    ({ origin }) =>
      origin?.source === address && origin.owner === listing.owner && origin.slug === listing.slug,
  );
  return copies?.map(({ id, name, scope, origin }) => (
    <Banner key={id} tone="ok">
      Version {origin?.version} is installed as <Link href={hrefOfSkill(id)}>{name}</Link> (
      {scopes.find((each) => each.id === scope.id)?.label ?? "A project"}).
    </Banner>
  ));
}

function InstallDialog({ listing, onClose }: { listing: Listing; onClose(): void }) {
  const scopes = useScopes();
  const [scopeId, setScopeId] = useState(scopes[0].id);
  const hasChoice = scopes.filter(({ canWrite }) => canWrite).length > 1;
  return (
    <PlanDialog {...install(listing, scopeId)} choice={scopeId} onClose={onClose}>
      {hasChoice && <ScopeSelect value={scopeId} onChange={setScopeId} />}
    </PlanDialog>
  );
}

function Failure({ error, slug, onRetry }: { error: Error; slug: string; onRetry(): unknown }) {
  const refusal = error instanceof ApiError ? error : undefined;
  if (refusal?.code === "ambiguous_slug") return <OwnerForm slug={slug} question={refusal.message} />;
  const action =
    refusal?.status === 403 || refusal?.status === 404 ? (
      <ButtonLink size="small" href={REGISTRY_HREF}>
        Browse the registry
      </ButtonLink>
    ) : (
      <Button size="small" onClick={() => onRetry()}>
        Retry
      </Button>
    );
  return (
    <Banner tone="danger" action={action}>
      {messageOf(error)}
    </Banner>
  );
}

function OwnerForm({ slug, question }: { slug: string; question: string }) {
  const [, navigate] = useLocation();
  const { values, field } = useFields({ owner: "" });
  // The question spells each choice as owner/slug, and people copy that whole.
  const [owner] = values.owner.trim().split("/");
  return (
    <Form onSubmit={() => navigate(hrefOf({ slug, owner }))}>
      <Banner>{question}</Banner>
      <TextField label="Its owner in the registry" required {...VERBATIM} {...field("owner")} />
      <Row>
        <Button type="submit" variant="primary">
          Show skill
        </Button>
      </Row>
    </Form>
  );
}
