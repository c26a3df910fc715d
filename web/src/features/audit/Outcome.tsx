import { RefreshCw, SearchCheck } from "lucide-react";
import type { Schemas } from "@/api";
import { formatCount } from "@/lib/format";
import { Banner, EmptyState, Time } from "@/ui";
import styles from "./Audit.module.css";
import { Findings } from "./Findings";
import type { Subject } from "./queries";
import { Sources } from "./Sources";
import { SCOPES } from "./wording";

/** How the last audit went, and the last report, which outlasts a failure. */
export function Outcome({ audit, subject }: { audit: Schemas["Audit"]; subject: Subject }) {
  const { status, report, error, finished_at } = audit;
  if (status === "none") {
    return (
      <EmptyState icon={SearchCheck} title="Not audited yet">
        An audit finds contradictions, duplicates and stale references in the agent's instructions. It changes
        nothing and uses no model. {!subject.canEdit && "An owner or an editor can run one."}
      </EmptyState>
    );
  }
  const kept = report && "The report below is the earlier one.";
  return (
    <>
      {status === "running" && <Banner icon={RefreshCw}>Reading the instructions… {kept}</Banner>}
      {status === "failed" && (
        <Banner tone="danger" title="The last audit failed.">
          {error} {kept} {subject.canEdit && "Run it again to retry."}
        </Banner>
      )}
      {report && (
        <>
          <p className={styles.meta}>
            {status === "succeeded" && finished_at && (
              <>
                Last run <Time value={finished_at} />
                {" · "}
              </>
            )}
            {SCOPES[report.scope]} · {formatCount(report.sources.length, "source")}
            {report.skipped.length > 0 && ` · ${report.skipped.length} skipped`}
            {!subject.canEdit && " · As a viewer you can only read this"}
          </p>
          <Findings report={report} subject={subject} />
          <Sources report={report} />
        </>
      )}
    </>
  );
}
