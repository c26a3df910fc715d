import { useCallback, useEffect, useState } from "react";
import { createStore, useStore } from "@/lib/store";
import { ApprovalCard } from "./ApprovalCard";
import styles from "./Approvals.module.css";
import type { Approval } from "./queries";
import { useApprovalKey } from "./useApprovalKey";

/** With less of it in view than this, a card counts as scrolled away. */
const VISIBLE_SHARE = 0.3;
/** A new card is out of view for a moment, until the transcript has scrolled to it. */
const PIN_AFTER_MS = 300;

/** The approvals whose cards can be seen at their steps. */
const inView = createStore<string[]>([]);

interface Props {
  waiting: Approval[];
  canAnswer: boolean;
  place: "step" | "composer";
}

/** The cards at a step, or the one above the composer while none of those is in view. */
export default function ChatApprovals({ waiting, canAnswer, place }: Props) {
  // In both places, since each learns of an approval from a request of its own.
  useApprovalKey();
  if (place === "composer") return <Pinned waiting={waiting} canAnswer={canAnswer} />;
  return waiting.map((approval) => <AtStep key={approval.id} approval={approval} canAnswer={canAnswer} />);
}

function AtStep({ approval, canAnswer }: { approval: Approval; canAnswer: boolean }) {
  const { id } = approval;
  const watch = useCallback(
    (card: HTMLDivElement) => {
      const report = (isSeen: boolean) =>
        inView.set([...inView.get().filter((it) => it !== id), ...(isSeen ? [id] : [])]);
      const observer = new IntersectionObserver(
        (entries) => report((entries.at(-1)?.intersectionRatio ?? 0) >= VISIBLE_SHARE),
        { threshold: VISIBLE_SHARE },
      );
      report(true);
      observer.observe(card);
      return () => {
        observer.disconnect();
        report(false);
      };
    },
    [id],
  );
  return <ApprovalCard ref={watch} approval={approval} canAnswer={canAnswer} className={styles.atStep} />;
}

function Pinned({ waiting, canAnswer }: Omit<Props, "place">) {
  const seen = useStore(inView);
  const [first] = waiting;
  const awayId = waiting.some(({ id }) => seen.includes(id)) ? undefined : first?.id;
  const [pinnedId, setPinnedId] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setPinnedId(awayId), awayId ? PIN_AFTER_MS : 0);
    return () => clearTimeout(timer);
  }, [awayId]);
  if (!first || !awayId || pinnedId !== awayId) return null;
  return (
    <div data-pinned className={styles.pinned}>
      <ApprovalCard
        key={first.id}
        approval={first}
        canAnswer={canAnswer}
        source={waiting.length > 1 && `1 of ${waiting.length}`}
      />
    </div>
  );
}
