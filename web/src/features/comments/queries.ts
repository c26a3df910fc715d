import { queryOptions } from "@tanstack/react-query";
import { allPages, api, queryClient, type Schemas } from "@/api";

export type Comment = Schemas["Comment"];

/** A chat's comments and its task's moves, oldest first. */
export const commentsQuery = (id: string) =>
  queryOptions({
    queryKey: ["comments", id],
    queryFn: () =>
      allPages((query) => api.GET("/api/v1/sessions/{id}/comments", { params: { path: { id }, query } })),
  });

export async function addComment(id: string, text: string): Promise<void> {
  await api.POST("/api/v1/sessions/{id}/comments", { params: { path: { id } }, body: { text } });
  await queryClient.invalidateQueries(commentsQuery(id));
}

export async function deleteComment(id: string, comment_id: string): Promise<void> {
  await api.DELETE("/api/v1/sessions/{id}/comments/{comment_id}", { params: { path: { id, comment_id } } });
  await queryClient.invalidateQueries(commentsQuery(id));
}
