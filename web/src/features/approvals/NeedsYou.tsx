import { useState } from "react";
import { Link } from "wouter";
import { Button } from "@/ui";
import { ApprovalCard } from "./ApprovalCard";
import styles from "./Approvals.module.css";
import type { Approval } from "./queries";
import { useApprovalKey } from "./useApprovalKey";

const SHOWN_AT_FIRST = 3;

/** What waits for this person in any chat, oldest first. */
export default function NeedsYou({ approvals }: { approvals: Approval[] }) {
  const [showsAll, setShowsAll] = useState(false);
  useApprovalKey();
  const shown = showsAll ? approvals : approvals.slice(0, SHOWN_AT_FIRST);
  return (
    <section aria-label="Needs you" className={styles.needsYou}>
      <h2>Needs you</h2>
      {shown.map((approval) => (
        <ApprovalCard
          key={approval.id}
          approval={approval}
          canAnswer
          source={<Link href={`/t/${approval.session_id}`}>{approval.session_title ?? "New chat"}</Link>}
        />
      ))}
      {shown.length < approvals.length && (
        <Button variant="ghost" onClick={() => setShowsAll(true)}>
          Show {approvals.length - shown.length} more
        </Button>
      )}
    </section>
  );
}
