import { queryOptions } from "@tanstack/react-query";
import { api, type Schemas, unwrap } from "@/api";

export type Plugin = Schemas["Plugin"];

export const PLUGINS_HREF = "/settings/plugins";
export const hrefOf = (name: string) => `${PLUGINS_HREF}?${new URLSearchParams({ plugin: name })}`;

export const pluginsQuery = queryOptions({
  queryKey: ["plugins"],
  queryFn: async () => (await unwrap(api.GET("/api/v1/plugins"))).items,
});
