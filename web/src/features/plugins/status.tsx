import { CircleAlert, CircleCheck, CircleDashed, CircleOff, TriangleAlert } from "lucide-react";
import { Chip } from "@/ui";
import type { Plugin } from "./queries";

const STATUSES = {
  enabled: { label: "Enabled", tone: "ok", icon: CircleCheck },
  disabled: { label: "Disabled", tone: "neutral", icon: CircleOff },
  needs_settings: { label: "Needs settings", tone: "warn", icon: TriangleAlert },
  broken: { label: "Broken", tone: "danger", icon: CircleAlert },
  not_installed: { label: "Not installed", tone: "neutral", icon: CircleDashed },
} as const;

export function StatusChips({ plugin }: { plugin: Plugin }) {
  const { label, ...look } = STATUSES[plugin.status];
  return (
    <>
      <Chip {...look}>{label}</Chip>
      {plugin.is_bundled && <Chip>Bundled</Chip>}
    </>
  );
}
