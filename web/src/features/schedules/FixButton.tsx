import { Wrench } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { attempt } from "@/shell";
import { Button } from "@/ui";
import { askToFix, type FailedRun } from "./actions";
import { hrefOf, type Schedule } from "./queries";

interface FixButtonProps {
  schedule: Schedule;
  run: FailedRun;
  /** Stands in for opening the chat, where that is open already. */
  onSent?(): unknown;
}

export function FixButton({ schedule, run, onSent }: FixButtonProps) {
  const [, navigate] = useLocation();
  const [isSending, setIsSending] = useState(false);
  async function fix() {
    setIsSending(true);
    await attempt("The agent was not asked.", async () => {
      await askToFix(schedule, run);
      await (onSent ? onSent() : navigate(hrefOf(schedule.id, run.run_id)));
    });
    setIsSending(false);
  }
  return (
    <Button size="small" icon={Wrench} busy={isSending} onClick={fix}>
      Fix with agent
    </Button>
  );
}
