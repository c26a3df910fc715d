import { CircleCheck, CircleX, Clock, Eye, LoaderCircle, Undo2 } from "lucide-react";
import { Chip } from "@/ui";
import type { Import } from "./queries";

const LOOKS = {
  open: { tone: "accent", icon: LoaderCircle, children: "Under way" },
  queued: { tone: "neutral", icon: Clock, children: "Waiting" },
  running: { tone: "accent", icon: LoaderCircle, children: "Under way" },
  succeeded: { tone: "ok", icon: CircleCheck, children: "Imported" },
  failed: { tone: "danger", icon: CircleX, children: "Failed" },
  undoing: { tone: "accent", icon: LoaderCircle, children: "Undoing" },
  undone: { tone: "neutral", icon: Undo2, children: "Undone" },
} as const;

export function StatusChip({ of }: { of: Import }) {
  return of.dry_run ? <Chip icon={Eye}>Preview</Chip> : <Chip {...LOOKS[of.status]} />;
}
