import { useInfiniteQuery } from "@tanstack/react-query";
import { Search } from "lucide-react";
import { useSearchParams } from "wouter";
import type { Schemas } from "@/api";
import { OwnedRow } from "@/features/scopes/ByOwner";
import shared from "@/features/scopes/scopes.module.css";
import { useSearchText } from "@/features/search/useSearchText";
import { formatCount } from "@/lib/format";
import { LoadMore } from "@/shell";
import { ButtonLink, EmptyState, Select, SkeletonLines, Stack, TextField } from "@/ui";
import { AddressLine } from "./Address";
import { browseQuery, hrefOf, type Sort } from "./queries";

const SORTS: [Sort, string][] = [
  ["recommended", "Recommended"],
  ["trending", "Trending"],
  ["downloads", "Most downloads"],
  ["stars", "Most stars"],
  ["updated", "Recently updated"],
  ["name", "Name"],
];
const FULL_NAME = /^@?([\w.-]+)\/(\w[\w.-]*)$/;

export function Browse({ address }: { address: string }) {
  const [params, setParams] = useSearchParams();
  const q = params.get("q") ?? "";
  const sort = SORTS.find(([value]) => value === params.get("sort"))?.[0] ?? "recommended";
  const show = (next: { q: string; sort: string }) =>
    setParams(
      Object.entries({ tab: "registry", ...next }).filter(([, value]) => value),
      { replace: true },
    );
  const search = useSearchText(q, (typed) => show({ q: typed, sort: params.get("sort") ?? "" }));
  const pages = useInfiniteQuery(browseQuery(address, q, sort));
  // The order may shift between two pages.
  const found = new Map(pages.data?.pages.flatMap(({ items }) => items).map((it) => [hrefOf(it), it]));
  const [, owner, slug] = FULL_NAME.exec(q) ?? [];

  return (
    <Stack>
      <Stack gap={8}>
        <div className={shared.filters}>
          <TextField
            type="search"
            label="Search the registry"
            hideLabel
            placeholder="Search"
            icon={Search}
            {...search.field}
          />
          <Select
            label="Sort"
            hideLabel
            disabled={q !== ""}
            value={q ? "" : sort}
            onChange={({ target }) => show({ q, sort: target.value })}
          >
            {q && <option value="">Best match</option>}
            {SORTS.map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </Select>
        </div>
        <AddressLine address={address} />
      </Stack>
      {slug && (
        <ButtonLink href={hrefOf({ slug, owner })}>
          <span className="truncate">Open {q}</span>
        </ButtonLink>
      )}
      {pages.isPending && <SkeletonLines count={5} />}
      {pages.isSuccess && found.size === 0 && !pages.hasNextPage && (
        <EmptyState title={q ? "No skill matches" : "The registry has no skills"}>
          {q && "Try other words, or a whole name such as owner/skill."}
        </EmptyState>
      )}
      {found.size > 0 && (
        <ul aria-label="Skills in the registry" className={shared.list}>
          {[...found].map(([href, skill]) => (
            <OwnedRow
              key={href}
              href={href}
              name={skill.name}
              description={skill.summary}
              meta={factsOf(skill)}
            />
          ))}
        </ul>
      )}
      <LoadMore pages={pages} />
    </Stack>
  );
}

function factsOf({ owner, slug, version, downloads, stars }: Schemas["RegistrySkill"]): string {
  const facts = [
    owner ? `${owner}/${slug}` : slug,
    version,
    downloads && formatCount(downloads, "download"),
    stars && formatCount(stars, "star"),
  ];
  return facts.filter(Boolean).join(" · ");
}
