import { useQuery } from "@tanstack/react-query";
import { ChevronRight, FileDiff } from "lucide-react";
import { api, type Schemas, unwrap } from "@/api";
import { usePanel } from "./panel";
import { Totals } from "./Totals";

interface TurnChangesProps {
  sessionId: string;
  runId: string;
  totals: Schemas["ChangeTotals"];
  className?: string;
}

/** The line under a turn, which opens what that turn changed. */
export function TurnChanges({ sessionId, runId, totals, className }: TurnChangesProps) {
  const { show } = usePanel();
  // The chat fetches only its last turns again, and an undo can reach any.
  const { data } = useQuery({
    queryKey: ["changes", sessionId, "totals", runId],
    queryFn: async () =>
      (await unwrap(api.GET("/api/v1/runs/{id}", { params: { path: { id: runId } } }))).changes,
    initialData: totals,
  });
  if (data.files === 0) return null;
  return (
    <div>
      <button type="button" className={className} onClick={() => show("changes", runId)}>
        <FileDiff />
        <Totals {...data} verb="changed" />
        <ChevronRight />
      </button>
    </div>
  );
}
