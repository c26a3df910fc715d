import { apiFetch, type Schemas } from "@/api";
import { appUrl } from "@/lib/urls";
import type { Bundle } from "./bundle";

export type Plan = Schemas["Plan"];

/** The query of a planned route: first only to see the plan, then to apply that very one. */
export type Intent = { dry_run: true } | { plan_id: string };

export const isEmpty = ({ file_ops, config_ops, state_ops }: Plan) =>
  file_ops.length + config_ops.length + state_ops.length === 0;

/** The typed client would send a file as JSON. */
export async function sendBundle(
  method: "POST" | "PUT",
  path: string,
  query: Intent & { scope_id?: string },
  { name, content }: Bundle,
): Promise<Plan> {
  const pairs = Object.entries({ ...query, name }).map(([key, value]) => [key, String(value)]);
  const url = appUrl(`api/v1/${path}?${new URLSearchParams(pairs)}`);
  const headers = { "content-type": "application/octet-stream" };
  return (await apiFetch(new Request(url, { method, headers, body: content }))).json();
}
