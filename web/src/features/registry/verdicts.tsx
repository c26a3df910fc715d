import { Clock, ShieldAlert, ShieldCheck, ShieldQuestion, ShieldX } from "lucide-react";
import { Banner, Button, Chip } from "@/ui";
import type { Listing } from "./queries";

type Verdict = Listing["verdict"];

const VERDICTS = {
  clean: { label: "Scan found nothing", tone: "ok", icon: ShieldCheck, meaning: "" },
  unscanned: {
    label: "Not scanned",
    tone: "warn",
    icon: ShieldQuestion,
    meaning: "The registry has not scanned this version. Read every file before you install it.",
  },
  suspicious: {
    label: "Suspicious",
    tone: "warn",
    icon: ShieldAlert,
    meaning: "The registry's scan found it suspicious. Read every file before you install it.",
  },
  pending: {
    label: "Being scanned",
    tone: "accent",
    icon: Clock,
    meaning: "It can be installed once the registry has scanned it. Try again in a few minutes.",
  },
  malicious: {
    label: "Malicious",
    tone: "danger",
    icon: ShieldX,
    meaning: "The registry's scan found it malicious, so it cannot be installed.",
  },
} as const;

export const isInstallable = (verdict: Verdict) => verdict !== "pending" && verdict !== "malicious";

export function VerdictChip({ verdict }: { verdict: Verdict }) {
  const { label, tone, icon } = VERDICTS[verdict];
  return <Chip {...{ tone, icon }}>{label}</Chip>;
}

export function VerdictBanner({ verdict, onCheck }: { verdict: Verdict; onCheck(): unknown }) {
  const { tone, icon, meaning } = VERDICTS[verdict];
  if (!meaning) return null;
  const check = (
    <Button size="small" onClick={() => onCheck()}>
      Check again
    </Button>
  );
  return (
    <Banner {...{ tone, icon }} action={verdict === "pending" && check}>
      {meaning}
    </Banner>
  );
}
