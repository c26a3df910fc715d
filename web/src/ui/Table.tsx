import type { ReactNode } from "react";
import styles from "./Table.module.css";

export interface Column<Item> {
  header: string;
  cell(item: Item): ReactNode;
  /** Numbers align to the end. Actions do too, and their header is for screen readers only. */
  kind?: "number" | "actions";
}

interface TableProps<Item> {
  label: string;
  /** The first one names the row. */
  columns: readonly Column<Item>[];
  items: readonly Item[];
  keyOf(item: Item): string;
  /** Shown instead when there are no items. */
  empty?: ReactNode;
}

/** Where it is narrow, each row stacks its cells under their headers instead of scrolling sideways. */
export function Table<Item>({ label, columns, items, keyOf, empty }: TableProps<Item>) {
  if (items.length === 0 && empty) return <div className={styles.frame}>{empty}</div>;
  return (
    <div className={styles.frame}>
      <table aria-label={label} className={styles.table}>
        <thead>
          <tr>
            {columns.map(({ header, kind }) => (
              <th key={header} scope="col" className={kind && styles[kind]}>
                {kind === "actions" ? <span className="visually-hidden">{header}</span> : header}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {items.map((item) => (
            <tr key={keyOf(item)}>
              {columns.map(({ header, kind, cell }) => (
                <td key={header} data-header={header} className={kind && styles[kind]}>
                  {cell(item)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
