import { useQuery } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { ApprovalCard } from "@/features/approvals/ApprovalCard";
import { approvalsQuery } from "@/features/approvals/queries";
import { useApprovalKey } from "@/features/approvals/useApprovalKey";
import { usePointerInside } from "@/features/sessions/usePointerInside";
import { Heading, ItemCard } from "./ItemCard";
import styles from "./Items.module.css";
import { BudgetItem, MentionItem, ReviewItem, StalledItem } from "./kinds";
import { inOrder } from "./order";
import type { InboxItem } from "./queries";

/** Nothing comes in between the rows while the mouse is over them. */
export default function Items({ items }: { items: InboxItem[] }) {
  const list = useRef<HTMLUListElement>(null);
  const isPointedAt = usePointerInside(list);
  const [held, setHeld] = useState<string[]>();
  if (isPointedAt !== Boolean(held)) setHeld(isPointedAt ? items.map(({ id }) => id) : undefined);
  useApprovalKey();
  return (
    <ul ref={list} className={styles.list}>
      {inOrder(items, held).map((item) => {
        const Item = KINDS[item.kind];
        // A later server may know kinds that this page does not.
        return (
          Item && (
            <li key={item.id} ref={passFocusOn}>
              <Item item={item} />
            </li>
          )
        );
      })}
    </ul>
  );
}

/** A row that has been dealt with gives the focus to its neighbour. */
function passFocusOn(row: HTMLLIElement) {
  return () => {
    if (!row.contains(document.activeElement)) return;
    const neighbour = row.nextElementSibling ?? row.previousElementSibling;
    const next = neighbour?.querySelector<HTMLElement>("[data-row]") ?? row.closest("main");
    next?.focus({ preventScroll: true });
  };
}

function AskingItem({ item }: { item: InboxItem }) {
  const approval = useQuery(approvalsQuery()).data?.find(({ id }) => id === item.id);
  // The item has only the start of the command, which is not enough to allow it by.
  if (!approval) return <ItemCard item={item} />;
  return <ApprovalCard approval={approval} canAnswer heading={<Heading item={item} />} />;
}

const KINDS = {
  approval: AskingItem,
  question: AskingItem,
  review: ReviewItem,
  failure: StalledItem,
  stopped: StalledItem,
  mention: MentionItem,
  budget: BudgetItem,
} satisfies Record<InboxItem["kind"], unknown>;
