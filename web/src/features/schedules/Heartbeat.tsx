import { useQuery } from "@tanstack/react-query";
import { HeartPulse } from "lucide-react";
import { Banner, Time } from "@/ui";
import { heartbeatQuery } from "./queries";
import styles from "./Schedules.module.css";

export function StoppedScheduler() {
  const beat = useQuery(heartbeatQuery).data;
  if (!beat || beat.is_alive) return null;
  return (
    <Banner tone="warn" title="No worker is running schedules">
      {beat.beat_at && (
        <>
          Last check: <Time value={beat.beat_at} />.{" "}
        </>
      )}
      Nothing runs until an admin starts a worker. A schedule that is overdue then runs once.
    </Banner>
  );
}

export function Heartbeat() {
  const beat = useQuery(heartbeatQuery).data;
  if (!beat?.is_alive || !beat.beat_at) return null;
  return (
    <p className={styles.heartbeat}>
      <HeartPulse />
      <span>
        The scheduler is running. Last check: <Time value={beat.beat_at} />
      </span>
    </p>
  );
}
