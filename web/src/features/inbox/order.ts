/** Each item once, since pages may overlap. Those in `held` keep its order, and newcomers go after them. */
export function inOrder<Item extends { id: string }>(items: Item[], held: string[] = []): Item[] {
  const byId = new Map(items.map((item) => [item.id, item]));
  return [...new Set([...held, ...byId.keys()])].flatMap((id) => byId.get(id) ?? []);
}
