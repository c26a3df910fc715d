import { useMutation } from "@tanstack/react-query";
import { CircleCheck, Pause, Play, Target, X } from "lucide-react";
import { api, messageOf, queryClient, type Schemas } from "@/api";
import { Strip } from "@/features/chat/progress/Strip";
import { sessionQuery } from "@/features/sessions/queries";
import { Banner, IconButton } from "@/ui";
import { describeGoal } from "./wording";

interface GoalStripProps {
  sessionId: string;
  goal: Schemas["Goal"];
  canWrite: boolean;
}

export function GoalStrip({ sessionId, goal, canWrite }: GoalStripProps) {
  const change = useMutation({
    async mutationFn(action: "pause" | "resume" | "clear") {
      const request = { params: { path: { id: sessionId } } };
      if (action === "clear") await api.DELETE("/api/v1/sessions/{id}/goal", request);
      else await api.POST(`/api/v1/sessions/{id}/goal/${action}`, request);
      await queryClient.invalidateQueries(sessionQuery(sessionId));
    },
  });
  const { progress, why } = describeGoal(goal);
  const isActive = goal.status === "active";
  return (
    <>
      <Strip
        label="Goal"
        icon={goal.status === "done" ? CircleCheck : Target}
        tone={({ active: "accent", paused: "warn", done: "ok" } as const)[goal.status]}
        title={goal.text}
        facts={progress}
        gist={why[0]}
        actions={
          canWrite && (
            <>
              {goal.status !== "done" && (
                <IconButton
                  icon={isActive ? Pause : Play}
                  label={isActive ? "Pause goal" : "Resume goal"}
                  size="small"
                  busy={change.isPending}
                  onClick={() => change.mutate(isActive ? "pause" : "resume")}
                />
              )}
              <IconButton icon={X} label="Clear goal" size="small" onClick={() => change.mutate("clear")} />
            </>
          )
        }
      >
        <p dir="auto">{goal.text}</p>
        {why.map((line) => (
          <small key={line}>{line}</small>
        ))}
      </Strip>
      {change.error && (
        <Banner tone="danger" onDismiss={change.reset}>
          {messageOf(change.error)}
        </Banner>
      )}
    </>
  );
}
