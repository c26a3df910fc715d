import { unwrap } from "./client";

interface Page<Item> {
  items: Item[];
  next_cursor: string | null;
}

/** Every item of a list that is short enough to hold whole, such as the team or its models. */
export async function allPages<Item>(
  fetchPage: (query: { limit: number; cursor?: string }) => Promise<{ data?: Page<Item> }>,
): Promise<Item[]> {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await unwrap(fetchPage(cursor ? { limit: 200, cursor } : { limit: 200 }));
    items.push(...page.items);
    cursor = page.next_cursor ?? undefined;
  } while (cursor);
  return items;
}
