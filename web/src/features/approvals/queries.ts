import { queryOptions } from "@tanstack/react-query";
import { allPages, api, type Schemas } from "@/api";

export type Approval = Schemas["Approval"];

/** All of one chat's, answered or not. Without a chat, those that wait anywhere. */
export const approvalsQuery = (sessionId?: string) =>
  queryOptions({
    queryKey: ["approvals", sessionId ?? "waiting"],
    queryFn: () =>
      allPages((page) => {
        const query = sessionId ? { ...page, session_id: sessionId, all: true } : page;
        return api.GET("/api/v1/approvals", { params: { query } });
      }),
  });

export const isWaiting = ({ status }: Approval) => status === "waiting";
