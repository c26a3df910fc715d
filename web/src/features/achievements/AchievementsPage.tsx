import { useQuery } from "@tanstack/react-query";
import { Download, ListFilter, type LucideIcon, RefreshCw } from "lucide-react";
import { useState } from "react";
import { useLocation, useSearchParams } from "wouter";
import { api, type Schemas } from "@/api";
import { isPluginOff, PluginOff } from "@/features/plugins/notices";
import { formatCount } from "@/lib/format";
import { useIsPhone } from "@/lib/media";
import { FailedPage, LoadingPage, Page } from "@/shell";
import { Button, ButtonLink, EmptyState, IconButton, Stack } from "@/ui";
import { FormError, Loaded, useChange } from "@/ui/forms";
import styles from "./Achievements.module.css";
import { BadgeCard } from "./BadgeCard";
import { BadgeDialog } from "./BadgeDialog";
import { Controls } from "./Controls";
import { ExportDialog } from "./ExportDialog";
import { type Badge, badgesQuery, scanQuery } from "./queries";
import { Scan } from "./Scan";
import { Summary } from "./Summary";
import { hrefOf, type View, viewFrom, WHOLE } from "./view";

export default function AchievementsPage() {
  const { data, error, refetch } = useQuery(badgesQuery(WHOLE));
  if (isPluginOff(error)) {
    return (
      <Page title="Achievements" back="/more">
        <PluginOff name="achievements" title="Achievements are turned off" />
      </Page>
    );
  }
  if (data) return <Achievements whole={data} />;
  return error ? <FailedPage error={error} onRetry={refetch} /> : <LoadingPage />;
}

function Achievements({ whole }: { whole: Schemas["Achievements"] }) {
  const [, navigate] = useLocation();
  const [params] = useSearchParams();
  const [isExporting, setIsExporting] = useState(false);
  const view = viewFrom(params, whole.categories);
  const shown = useQuery(badgesQuery(view));
  const scan = useQuery(scanQuery).data;
  const rescan = useChange(["achievements"], () => api.POST("/api/v1/achievements/rescan"));
  const open = whole.achievements.find(({ id, discovered }) => discovered && id === params.get("badge"));
  const isScanning = rescan.isPending || scan?.state === "running";
  const actions = (
    <>
      <Action icon={RefreshCw} label="Rescan" busy={isScanning} onClick={() => rescan.mutate()} />
      <Action icon={Download} label="Export" onClick={() => setIsExporting(true)} />
    </>
  );
  return (
    <Page title="Achievements" back="/more" layout="wide" actions={actions}>
      <Stack className={styles.page}>
        <FormError error={rescan.error} />
        {scan && <Scan status={scan} wasAsked={rescan.isSuccess} />}
        <Summary badges={whole.achievements} view={view} />
        <Controls view={view} categories={whole.categories} />
        <Loaded query={shown}>{({ achievements }) => <Cards badges={achievements} view={view} />}</Loaded>
      </Stack>
      {open && <BadgeDialog badge={open} onClose={() => navigate(hrefOf(view), { replace: true })} />}
      {isExporting && <ExportDialog shown={view.state} onClose={() => setIsExporting(false)} />}
    </Page>
  );
}

/** A phone's header has no room for the words. */
function Action({ label, ...button }: { label: string; icon: LucideIcon; busy?: boolean; onClick(): void }) {
  if (useIsPhone()) return <IconButton label={label} {...button} />;
  return (
    <Button variant="ghost" {...button}>
      {label}
    </Button>
  );
}

function Cards({ badges, view }: { badges: Badge[]; view: View }) {
  if (badges.length === 0) {
    const clear = (
      <ButtonLink href={hrefOf({ ...view, state: "all", category: "all" })}>Clear filters</ButtonLink>
    );
    return <EmptyState icon={ListFilter} title="No badges match" action={clear} />;
  }
  // Secrets have nothing to be sorted by, so they come last in any order.
  const ordered = badges.toSorted((a, b) => Number(b.discovered) - Number(a.discovered));
  return (
    <section aria-label="Badges">
      <h2 aria-live="polite" className="visually-hidden">
        {formatCount(badges.length, "badge")}
      </h2>
      <ul className={styles.cards}>
        {ordered.map((badge) => (
          <BadgeCard key={badge.id} badge={badge} href={hrefOf(view, badge.id)} />
        ))}
      </ul>
    </section>
  );
}
