import type { Hit } from "./queries";

export function Snippet({ hit }: { hit: Hit }) {
  // biome-ignore lint/suspicious/noArrayIndexKey: the parts have no identity but their place
  return hit.parts.map(({ text, is_match }, index) => (is_match ? <mark key={index}>{text}</mark> : text));
}
