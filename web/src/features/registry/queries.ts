import { infiniteQueryOptions, keepPreviousData, queryOptions } from "@tanstack/react-query";
import { api, type Schemas, unwrap } from "@/api";

export type Listing = Schemas["RegistryListing"];
export type Sort = Schemas["RegistrySort"];

export const REGISTRY_HREF = "/skills?tab=registry";
const PAGE_SIZE = 25;

/** No event tells of the registry, and asking again at once would only use up its rate limit. */
const OUTSIDE = { staleTime: 60_000, retry: false, refetchOnWindowFocus: false };

interface Wanted {
  slug: string;
  owner?: string | null;
}

export const hrefOf = ({ slug, owner }: Wanted) =>
  `/skills/registry/${encodeURIComponent(slug)}${owner ? `?${new URLSearchParams({ by: owner })}` : ""}`;

export const browseQuery = (address: string, q: string, sort: Sort) =>
  infiniteQueryOptions({
    queryKey: ["registry", address, "list", q, sort],
    queryFn: ({ pageParam: cursor }) =>
      unwrap(
        api.GET("/api/v1/registry/skills", {
          params: { query: { ...(q ? { q } : { sort }), limit: PAGE_SIZE, cursor } },
        }),
      ),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next_cursor,
    ...OUTSIDE,
  });

/** Without a `path` it has the text of the SKILL.md. */
export const listingQuery = (address: string, slug: string, query: Which) =>
  queryOptions({
    queryKey: ["registry", address, "skill", slug, query],
    queryFn: () => unwrap(api.GET("/api/v1/registry/skills/{slug}", { params: { path: { slug }, query } })),
    ...OUTSIDE,
  });

interface Which {
  owner?: string;
  version?: string;
  path?: string;
}

/** Keyed by the skills that it is about, so that a change to any other does not ask the registry again. */
export const updatesQuery = (address: string, installed: Schemas["Skill"][]) =>
  queryOptions({
    queryKey: ["registry", address, "updates", installed.map(({ id, version }) => `${id} ${version}`)],
    queryFn: async () => (await unwrap(api.GET("/api/v1/skills/updates"))).items,
    placeholderData: keepPreviousData,
    refetchOnMount: "always",
    ...OUTSIDE,
  });
