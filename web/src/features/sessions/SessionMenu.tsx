export function SessionMenu(_: { session: import("@/api").Schemas["Session"] }) {
  return null;
}
