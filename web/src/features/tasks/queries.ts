import { queryOptions } from "@tanstack/react-query";
import { api, queryClient, type Schemas, unwrap } from "@/api";

export type Task = Schemas["Task"];
export type TaskStatus = Schemas["TaskStatus"];

export const taskQuery = (id: string) =>
  queryOptions({
    queryKey: ["tasks", id],
    queryFn: () => unwrap(api.GET("/api/v1/tasks/{id}", { params: { path: { id } } })),
  });

/** The event stream would say so too, but it may be down. Ends once the board is up to date. */
export function refreshTask(id: string): Promise<void> {
  for (const queryKey of [["tasks", id], ["sessions", id], ["inbox"]])
    void queryClient.invalidateQueries({ queryKey });
  return queryClient.invalidateQueries({ queryKey: ["board"] });
}

export async function patchTask(id: string, body: Schemas["TaskPatch"]): Promise<Task> {
  const task = await unwrap(api.PATCH("/api/v1/tasks/{id}", { params: { path: { id } }, body }));
  queryClient.setQueryData(taskQuery(id).queryKey, task);
  return task;
}
