import {
  CircleCheck,
  CircleSlash,
  CircleX,
  Clock,
  Flag,
  Hand,
  LoaderCircle,
  type LucideIcon,
  Pause,
  TriangleAlert,
} from "lucide-react";
import type { ComponentProps } from "react";
import { Chip } from "@/ui";
import type { Firing, Schedule } from "./queries";

type Look = [label: string, icon: LucideIcon, tone: ComponentProps<typeof Chip>["tone"]];
type Run = Pick<Firing, "status" | "waits_for">;

const RUNS: Record<Firing["status"], Look> = {
  queued: ["Queued", Clock, "neutral"],
  running: ["Running", LoaderCircle, "accent"],
  waiting: ["Running", LoaderCircle, "accent"],
  succeeded: ["Succeeded", CircleCheck, "ok"],
  failed: ["Failed", CircleX, "danger"],
  cancelled: ["Stopped", CircleSlash, "neutral"],
};

export const needsPerson = ({ waits_for }: Run) => waits_for === "approval" || waits_for === "question";

function lookOf(run: Run): Look {
  if (!needsPerson(run)) return RUNS[run.status];
  return [run.waits_for === "approval" ? "Needs approval" : "Needs an answer", Hand, "warn"];
}

function Status({ look: [label, icon, tone] }: { look: Look }) {
  return (
    <Chip icon={icon} tone={tone}>
      {label}
    </Chip>
  );
}

export function RunStatus({ run }: { run: Run }) {
  return <Status look={lookOf(run)} />;
}

/** Nothing for an active one, which is the usual state. */
export function ScheduleStatus({ schedule: { status, paused_reason } }: { schedule: Schedule }) {
  if (status === "active") return null;
  if (status === "finished") return <Status look={["Finished", Flag, "neutral"]} />;
  return <Status look={paused_reason ? ["Paused", TriangleAlert, "warn"] : ["Paused", Pause, "neutral"]} />;
}
