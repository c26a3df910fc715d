import type { Schemas } from "@/api";

type Order = Schemas["SortOrder"];

/** Which badges the page shows, and in what order. It is kept in the address. */
export interface View {
  state: Schemas["AchievementStateFilter"];
  category: string;
  sort: Schemas["AchievementSort"];
  order: Order;
}

export const STATES = [
  { value: "all", label: "All" },
  { value: "unlocked", label: "Unlocked" },
  { value: "discovered", label: "Locked" },
  { value: "secret", label: "Secret" },
] as const;

export const SORTS = [
  { value: "tier", label: "By tier" },
  { value: "progress", label: "By progress" },
  { value: "unlocked_at", label: "By date" },
  { value: "evidence", label: "By count" },
  { value: "name", label: "By name" },
] as const;

export const WHOLE: View = { state: "all", category: "all", sort: "tier", order: "desc" };

/** The best come first, and names go from A to Z. */
export const usualOrder = (sort: View["sort"]): Order => (sort === "name" ? "asc" : "desc");

/** What the address does not say, or says wrongly, is as usual. */
export function viewFrom(params: URLSearchParams, categories: string[]): View {
  const sort = SORTS.find(({ value }) => value === params.get("sort"))?.value ?? WHOLE.sort;
  const order = params.get("order");
  return {
    state: STATES.find(({ value }) => value === params.get("state"))?.value ?? WHOLE.state,
    category: categories.find((name) => name === params.get("category")) ?? WHOLE.category,
    sort,
    order: order === "asc" || order === "desc" ? order : usualOrder(sort),
  };
}

/** With `badge`, that one is open over the list. */
export function hrefOf(view: View, badge?: string): string {
  const usual: Record<string, string> = { ...WHOLE, order: usualOrder(view.sort) };
  const params = new URLSearchParams(Object.entries(view).filter(([name, value]) => value !== usual[name]));
  if (badge) params.set("badge", badge);
  return params.size > 0 ? `/achievements?${params}` : "/achievements";
}
