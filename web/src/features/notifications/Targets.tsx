import { useQuery } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "@/ui";
import { lookOf } from "./Deliveries";
import { deliveriesQuery } from "./queries";
import styles from "./Settings.module.css";
import { TestButton } from "./TestButton";
import type { Channel } from "./wording";

interface TargetsProps<Item> {
  label: string;
  channel: Channel;
  items: readonly Item[];
  detailOf(item: Item): ReactNode;
  onRemove(item: Item): void;
}

/** The devices or the webhooks to which a channel sends. */
export function Targets<Item extends { id: string; name: string }>(props: TargetsProps<Item>) {
  const { label, channel, items, detailOf, onRemove } = props;
  if (items.length === 0) return null;
  return (
    <ul aria-label={label} className={styles.frame}>
      {items.map((item) => (
        <li key={item.id} className={styles.target}>
          <div>
            <b>{item.name}</b>
            <p className={styles.note}>{detailOf(item)}</p>
            <LastOutcome channel={channel} name={item.name} />
          </div>
          <TestButton channel={channel} target={item} />
          <IconButton
            icon={Trash2}
            label="Remove"
            aria-label={`Remove ${item.name}`}
            onClick={() => onRemove(item)}
          />
        </li>
      ))}
    </ul>
  );
}

/** Beside its button, since the list of deliveries may be a screen below. */
function LastOutcome({ channel, name }: { channel: Channel; name: string }) {
  const last = useQuery(deliveriesQuery).data?.find((it) => it.channel === channel && it.target === name);
  if (!last) return null;
  const hasTrouble = last.status !== "delivered" && last.error;
  return (
    <p className={hasTrouble ? styles.error : styles.note}>Latest: {hasTrouble || lookOf(last).label}</p>
  );
}
