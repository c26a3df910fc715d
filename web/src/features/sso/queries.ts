import { queryOptions, useQuery } from "@tanstack/react-query";
import { api, type Schemas, unwrap } from "@/api";

export const methodsQuery = queryOptions({
  queryKey: ["settings", "sign-in"],
  queryFn: () => unwrap(api.GET("/api/v1/auth/methods")),
});

export const ssoQuery = queryOptions({
  queryKey: ["settings", "sso"],
  queryFn: () => unwrap(api.GET("/api/v1/team/sso")),
});

/** For someone signed out, to whom no event tells of a change. If the server cannot say, a password is worth a try. */
export function useSignInMethods(): Schemas["SignInMethods"] | undefined {
  const { data, errorUpdateCount } = useQuery({ ...methodsQuery, staleTime: 1000, retry: false });
  return data ?? (errorUpdateCount > 0 ? { passwords: true, sso: null, password_reset: false } : undefined);
}
