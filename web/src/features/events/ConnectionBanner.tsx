import { WifiOff } from "lucide-react";
import { useStore } from "@/lib/store";
import { Banner } from "@/ui";
// Whichever page a reload lands on, what was left unsent goes out.
import "./outbox";
import { isInterrupted } from "./stream";

export function ConnectionBanner() {
  if (!useStore(isInterrupted)) return null;
  return (
    <Banner bar tone="warn" icon={WifiOff}>
      Reconnecting. Live updates are interrupted, so changes show late. Runs continue on the server.
    </Banner>
  );
}
