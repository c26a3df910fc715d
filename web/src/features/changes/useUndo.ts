import { useMutation } from "@tanstack/react-query";
import { api, queryClient, unwrap } from "@/api";
import { formatCount } from "@/lib/format";
import { confirm, toast } from "@/ui";
import type { Selection } from "./queries";

/** Asks, and then puts files back. `what` names them in the question. */
export function useUndo(id: string, selection: Selection & { path?: string }, what: string) {
  const undo = useMutation({
    mutationFn: () =>
      unwrap(
        api.POST("/api/v1/sessions/{id}/changes/undo", {
          params: { path: { id } },
          body: { this_round: false, ...selection },
        }),
      ),
    onSuccess({ paths }) {
      toast(`Put back ${formatCount(new Set(paths).size, "file")}`);
      return queryClient.invalidateQueries({ queryKey: ["changes", id] });
    },
  });
  async function ask() {
    const isSure = await confirm({
      title: "Undo these changes?",
      message: `This takes back ${what}, and the agent is told. It cannot be redone.`,
      action: "Undo changes",
      danger: true,
    });
    if (isSure) undo.mutate();
  }
  return { ...undo, ask };
}
