import createClient from "openapi-fetch";
import { appUrl } from "@/lib/urls";
import type { components, paths } from "./schema";
import { apiFetch } from "./transport";

export type Schemas = components["schemas"];

/** Every route of the spec, typed. A call that fails throws an `ApiError`. */
export const api = createClient<paths>({ baseUrl: appUrl(""), fetch: apiFetch });

/** The body of a call's answer. */
export async function unwrap<Body>(call: Promise<{ data?: Body }>): Promise<Body> {
  // `apiFetch` has thrown for every answer that lacks the body its route declares.
  return (await call).data as Body;
}
