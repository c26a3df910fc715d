import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Schemas } from "@/api";
import { ColorDot, Row } from "@/ui";
import styles from "./scopes.module.css";
import { type Scope, useScopes } from "./useScopes";

interface ByOwnerProps<Item> {
  items: readonly Item[];
  heading: "h2" | "h3";
  /** An `OwnedRow`, with a key. */
  children(item: Item, owner: Scope): ReactNode;
}

/** Things by name, under their owners. It is one outer list, so that `j` and `k` go on from owner to owner. */
export function ByOwner<Item extends { name: string; scope: Schemas["Scope"] }>(props: ByOwnerProps<Item>) {
  const { items, heading: Heading, children } = props;
  const sorted = items.toSorted((one, other) => one.name.localeCompare(other.name));
  const groups = useScopes()
    .map((owner) => ({ owner, owned: sorted.filter(({ scope }) => scope.id === owner.id) }))
    .filter(({ owned }) => owned.length > 0);
  return (
    <ul className={styles.owners}>
      {groups.map(({ owner, owned }) => (
        <li key={owner.id}>
          <Heading className={styles.owner}>
            {owner.color && <ColorDot color={owner.color} />}
            <span className="truncate">{owner.label}</span>
            {!owner.canWrite && <small>Read-only</small>}
          </Heading>
          <ol aria-label={owner.label} className={styles.list}>
            {owned.map((item) => children(item, owner))}
          </ol>
        </li>
      ))}
    </ul>
  );
}

interface OwnedRowProps {
  href: string;
  name: string;
  chips?: ReactNode;
  description: string;
  meta: ReactNode;
  menu?: ReactNode;
}

/** The whole row opens it. */
export function OwnedRow({ href, name, chips, description, meta, menu }: OwnedRowProps) {
  return (
    <li className={styles.row}>
      <div>
        <Row>
          <Link href={href} data-row className={styles.name}>
            {name}
          </Link>
          {chips}
        </Row>
        {description && (
          <p dir="auto" className={styles.clamped}>
            {description}
          </p>
        )}
        <p className={styles.meta}>{meta}</p>
      </div>
      {menu}
    </li>
  );
}
