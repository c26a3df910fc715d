import { useMutation } from "@tanstack/react-query";
import { ApiError, api, queryClient, type Schemas } from "@/api";

/** Someone else having answered first is no failure: their answer then shows. */
export function useAnswer(id: string, onAnswered: () => void) {
  return useMutation({
    async mutationFn(body: Schemas["ApprovalAnswer"]) {
      try {
        await api.POST("/api/v1/approvals/{id}", { params: { path: { id } }, body });
      } catch (error) {
        if (!(error instanceof ApiError && error.code === "already_answered")) throw error;
      }
      // The inbox first, whose row would otherwise stand there for a moment without its card.
      await queryClient.invalidateQueries({ queryKey: ["inbox"] });
      await queryClient.invalidateQueries({ queryKey: ["approvals"] });
      onAnswered();
    },
  });
}
