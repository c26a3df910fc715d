import type { Schemas } from "@/api";
import { formatTokens } from "@/lib/format";
import { type Column, Table } from "@/ui";
import { amountOf, describeCost, type Measure, tokensOf } from "./amounts";
import styles from "./spending.module.css";

type Group = Schemas["UsageGroup"];

interface BreakdownProps {
  subject: string;
  groups: Group[];
  /** What to sort by, and draw bars of. Without it the groups stay as they are. */
  measure?: Measure;
}

export function Breakdown({ subject, groups, measure }: BreakdownProps) {
  const size = (group: Group) => (measure ? amountOf(group, measure) : 0);
  const highest = Math.max(...groups.map(size));
  const columns: Column<Group>[] = [
    {
      header: subject,
      cell: (group) => (
        <>
          <bdi>{group.name}</bdi>
          {size(group) > 0 && (
            <span className={styles.share} style={{ width: `${(100 * size(group)) / highest}%` }} />
          )}
        </>
      ),
    },
    { header: "Calls", kind: "number", cell: ({ calls }) => calls.toLocaleString("en") },
    { header: "Tokens", kind: "number", cell: (group) => formatTokens(tokensOf(group)) },
    { header: "Cost", kind: "number", cell: describeCost },
  ];
  return (
    <div className={styles.breakdown}>
      <Table
        label={`By ${subject.toLowerCase()}`}
        columns={columns}
        items={[...groups].sort((a, b) => size(b) - size(a))}
        keyOf={({ id, name }) => id ?? name}
      />
    </div>
  );
}
