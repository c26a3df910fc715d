import { CircleCheck, CircleX, Clock, RotateCw } from "lucide-react";
import { formatCount } from "@/lib/format";
import { Chip, Time } from "@/ui";
import type { Delivery } from "./queries";
import styles from "./Settings.module.css";
import { CHANNEL_LABELS } from "./wording";

const LOOKS = {
  pending: { label: "Sending", icon: Clock, tone: "neutral" },
  retrying: { label: "Retrying", icon: RotateCw, tone: "warn" },
  delivered: { label: "Delivered", icon: CircleCheck, tone: "ok" },
  failed: { label: "Failed", icon: CircleX, tone: "danger" },
} as const;

export const lookOf = ({ status, error }: Delivery) =>
  LOOKS[status === "pending" && error ? "retrying" : status];

export function Deliveries({ label, items }: { label: string; items: readonly Delivery[] }) {
  if (items.length === 0) return <p className={styles.none}>Nothing has been sent yet.</p>;
  return (
    <ul aria-label={label} className={styles.frame}>
      {items.map((delivery) => (
        <DeliveryRow key={delivery.id} delivery={delivery} />
      ))}
    </ul>
  );
}

function DeliveryRow({ delivery }: { delivery: Delivery }) {
  const { title, channel, target, status, attempts, error, next_attempt_at, created_at } = delivery;
  const { label, ...look } = lookOf(delivery);
  const facts = [
    `${CHANNEL_LABELS[channel]}${target ? ` to ${target}` : ""}`,
    attempts > 1 && formatCount(attempts, "attempt"),
  ];
  return (
    <li className={styles.delivery}>
      <span dir="auto">{title}</span>
      <Chip {...look}>{label}</Chip>
      <p className={styles.note}>
        {facts.filter(Boolean).join(" · ")} · <Time value={created_at} />
        {status === "pending" && error && next_attempt_at && (
          <>
            {" "}
            · Next try: <Time value={next_attempt_at} />
          </>
        )}
      </p>
      {error && status !== "delivered" && <p className={styles.error}>{error}</p>}
    </li>
  );
}
