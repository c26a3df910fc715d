import { useQuery } from "@tanstack/react-query";
import { useParams } from "wouter";
import { useIsPhone } from "@/lib/media";
import { FailedPage, LoadingPage, Page } from "@/shell";
import { ButtonLink, SettingsSection, Stack } from "@/ui";
import { Items, Kinds } from "./Items";
import { MoveIn } from "./MoveIn";
import { type Import, importQuery } from "./queries";
import { Standing } from "./Standing";
import { StatusChip } from "./StatusChip";
import { isUnderWay, sumOf } from "./wording";

export default function ImportPage() {
  const { id } = useParams<{ id?: string }>();
  if (id) return <OneImport key={id} id={id} />;
  return (
    <Page title="Move in from Hermes" back="/chats">
      <MoveIn />
    </Page>
  );
}

/** All that it shows comes from the server, so a reload loses nothing. */
function OneImport({ id }: { id: string }) {
  const { data, error, refetch } = useQuery(importQuery(id));
  const isPhone = useIsPhone();
  if (!data) return error ? <FailedPage error={error} onRetry={refetch} /> : <LoadingPage />;
  const all = (
    <ButtonLink variant="ghost" href="/import">
      All imports
    </ButtonLink>
  );
  return (
    <Page title={data.name} back="/import" meta={<StatusChip of={data} />} actions={!isPhone && all}>
      <Stack gap={32}>
        <Standing of={data} />
        <Report of={data} />
      </Stack>
    </Page>
  );
}

function Report({ of }: { of: Import }) {
  if (of.status === "undoing" || of.counts.length === 0) return null;
  if (of.status === "undone") {
    return (
      !of.dry_run && (
        <SettingsSection title="Kept" description="What had been used or changed since the import.">
          <Items of={of} filter={{ kept: true }} empty="Nothing was kept." />
        </SettingsSection>
      )
    );
  }
  const hasEnded = !isUnderWay(of);
  return (
    <div>
      <SettingsSection title={hasEnded ? (of.dry_run ? "What would come" : "What came") : "So far"}>
        <Kinds of={of} />
      </SettingsSection>
      {hasEnded && sumOf(of, "refused") > 0 && (
        <SettingsSection title="Refused" description="Each is left out whole, and does not hold up the rest.">
          <Items of={of} filter={{ outcome: "refused" }} />
        </SettingsSection>
      )}
      {hasEnded && sumOf(of, "attention") > 0 && (
        <SettingsSection
          title="Needs attention"
          description="These work differently here, or have no place in Stoa."
        >
          <Items of={of} filter={{ noted: true }} />
        </SettingsSection>
      )}
    </div>
  );
}
