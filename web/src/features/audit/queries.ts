import { queryOptions } from "@tanstack/react-query";
import { api, type Schemas, unwrap } from "@/api";

export type Finding = Schemas["Finding"];
export type Report = Schemas["AuditReport"];

/** What is audited: a profile in a workspace. */
export interface Subject {
  workspaceId: string;
  profileId: string;
  /** The workspace's: a person or a project. */
  ownerId: string;
  canEdit: boolean;
}

export const auditQuery = ({ workspaceId: id, profileId: profile_id }: Subject) =>
  queryOptions({
    queryKey: ["audit", id, profile_id],
    queryFn: () =>
      unwrap(api.GET("/api/v1/workspaces/{id}/audit", { params: { path: { id }, query: { profile_id } } })),
  });

export const startAudit = ({ workspaceId: id, profileId: profile_id }: Subject, scope: Report["scope"]) =>
  api.POST("/api/v1/workspaces/{id}/audit", { params: { path: { id } }, body: { profile_id, scope } });

export function setDismissed({ workspaceId: id }: Subject, finding_id: string, isDismissed: boolean) {
  const route = "/api/v1/workspaces/{id}/audit/dismissals/{finding_id}";
  const request = { params: { path: { id, finding_id } } };
  return isDismissed ? api.PUT(route, request) : api.DELETE(route, request);
}
