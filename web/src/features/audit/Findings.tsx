import { CircleCheck, FileQuestionMark, ListFilter } from "lucide-react";
import { useRef } from "react";
import { formatCount, formatNumber } from "@/lib/format";
import { Button, EmptyState, Row, Stack } from "@/ui";
import styles from "./Audit.module.css";
import { Filters } from "./Filters";
import { FindingCard } from "./FindingCard";
import type { Report, Subject } from "./queries";
import { useView } from "./view";

const PAGE_SIZE = 50;

export function Findings({ report, subject }: { report: Report; subject: Subject }) {
  const { severity, category, withDismissed, page: wanted, change } = useView();
  const section = useRef<HTMLElement>(null);
  if (report.findings.length === 0) return <Clean sources={report.sources.length} />;

  const listed = report.findings.filter((it) => withDismissed || !it.dismissed);
  const matching = listed.filter(
    (it) => (!severity || it.severity === severity) && (!category || it.category === category),
  );
  const pages = Math.max(1, Math.ceil(matching.length / PAGE_SIZE));
  const page = Math.min(wanted, pages);
  const start = (page - 1) * PAGE_SIZE;
  const shown = matching.slice(start, start + PAGE_SIZE);

  function turnTo(next: number) {
    change({ page: String(next) });
    section.current?.focus({ preventScroll: true });
    section.current?.scrollIntoView();
  }

  return (
    <section ref={section} tabIndex={-1} aria-label="Findings" className={styles.findings}>
      <Stack>
        <h2 aria-live="polite" className="visually-hidden">
          {formatCount(matching.length, "finding")}
        </h2>
        <Filters listed={listed} dismissed={report.findings.filter((it) => it.dismissed).length} />
        {listed.length === 0 && (
          <EmptyState icon={CircleCheck} title="Every finding is dismissed">
            Each returns when its text changes.
          </EmptyState>
        )}
        {listed.length > 0 && shown.length === 0 && (
          <EmptyState
            icon={ListFilter}
            title="No findings match"
            action={<Button onClick={() => change({ severity: "", category: "" })}>Clear filters</Button>}
          />
        )}
        {shown.length > 0 && (
          <Stack gap={12}>
            {shown.map((finding) => (
              <FindingCard key={finding.id} finding={finding} subject={subject} />
            ))}
          </Stack>
        )}
        {pages > 1 && (
          <Row className={styles.pages}>
            <Button disabled={page === 1} onClick={() => turnTo(page - 1)}>
              Previous
            </Button>
            <p className={styles.meta}>
              {formatNumber(start + 1)}–{formatNumber(start + shown.length)} of{" "}
              {formatNumber(matching.length)}
            </p>
            <Button disabled={page === pages} onClick={() => turnTo(page + 1)}>
              Next
            </Button>
          </Row>
        )}
      </Stack>
    </section>
  );
}

/** With nothing read, finding nothing is no good news. */
function Clean({ sources }: { sources: number }) {
  return sources === 0 ? (
    <EmptyState icon={FileQuestionMark} title="No instructions to audit">
      Nothing was read in this scope. A persona, memories, skills and files such as AGENTS.md all count.
    </EmptyState>
  ) : (
    <EmptyState icon={CircleCheck} title="No problems found">
      The audit saw no contradictions, duplicates or stale references in {formatCount(sources, "source")}.
    </EmptyState>
  );
}
