import { ArrowRight, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Banner, Chip, Row, Stack } from "@/ui";
import { FileOps } from "./FileOps";
import { isEmpty, type Plan } from "./plan";
import styles from "./plans.module.css";

interface Difference {
  name: string;
  before?: string;
  after?: string;
}

function spell(value: unknown): string | undefined {
  if (value === null || value === undefined) return undefined;
  return typeof value === "string" && value !== "" ? value : JSON.stringify(value);
}

/** Trouble comes first. `children` follow the warnings. */
export function PlanReport({ plan, children }: { plan: Plan; children?: ReactNode }) {
  const warnings = [...new Set(plan.warnings)];
  const states = plan.state_ops.map((op) => ({
    name: op.subject,
    before: spell(op.old),
    after: spell(op.new),
  }));
  const settings = plan.config_ops.map((op) => ({
    name: op.key,
    before: spell(op.old),
    after: spell(op.new),
  }));
  return (
    <Stack className={styles.report}>
      <Row role="status">
        <p className={styles.summary}>{plan.summary}</p>
        {plan.has_breaking_changes && (
          <Chip tone="danger" icon={TriangleAlert}>
            Deletes or loses something
          </Chip>
        )}
      </Row>
      {warnings.length > 0 && (
        <Banner tone="warn">
          <ul aria-label="Warnings" className={styles.warnings}>
            {warnings.map((warning) => (
              <li key={warning} dir="auto">
                {warning}
              </li>
            ))}
          </ul>
        </Banner>
      )}
      {plan.preview_error && (
        <Banner tone="warn" title="The plugin's own preview is missing">
          {plan.preview_error}
        </Banner>
      )}
      {children}
      {isEmpty(plan) && <Banner>There is nothing to change.</Banner>}
      <Differences title="Changes" items={states} gained="Added" lost="Removed" />
      <Differences title="Settings" items={settings} gained="Set" lost="Removed" />
      {plan.file_ops.length > 0 && <FileOps files={plan.file_ops} />}
    </Stack>
  );
}

function Differences(props: { title: string; items: Difference[]; gained: string; lost: string }) {
  const { title, items, gained, lost } = props;
  if (items.length === 0) return null;
  return (
    <Stack gap={8}>
      <h3>{title}</h3>
      <ul aria-label={title} className={styles.list}>
        {items.map(({ name, before, after }) => (
          <li key={`${name} ${before}`} className={styles.difference}>
            <span>{name}</span>
            <span className={styles.values}>
              {before === undefined && <Chip tone="ok">{gained}</Chip>}
              {after === undefined && <Chip tone="danger">{lost}</Chip>}
              {before !== undefined && <bdi className={styles.muted}>{before}</bdi>}
              {before !== undefined && after !== undefined && (
                <ArrowRight role="img" aria-hidden={false} aria-label="becomes" />
              )}
              {after !== undefined && <bdi>{after}</bdi>}
            </span>
          </li>
        ))}
      </ul>
    </Stack>
  );
}
