import { api } from "@/api";

/** Has a chat that stopped short go on: by its paused goal, or else by a message. `key` makes a repeat harmless. */
export function sendOnward(
  id: string,
  { key, resumesGoal, note }: { key: string; resumesGoal: boolean; note?: string },
): Promise<unknown> {
  const path = { id };
  if (resumesGoal && !note) return api.POST("/api/v1/sessions/{id}/goal/resume", { params: { path } });
  return api.POST("/api/v1/sessions/{id}/messages", {
    params: { path, header: { "Idempotency-Key": key } },
    body: { text: note || "Continue." },
  });
}
