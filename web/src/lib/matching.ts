const fold = (text: string) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const withoutPunctuation = (text: string) => text.replace(/[^\p{L}\p{N}]/gu, "");

/** Whether `text` has every word of `query`, whatever the case, accents and punctuation: "gpt4" finds "GPT-4". */
export function matchesQuery(text: string, query: string): boolean {
  const folded = fold(text);
  const compact = withoutPunctuation(folded);
  return fold(query)
    .split(/\s+/)
    .every((word) => folded.includes(word) || compact.includes(withoutPunctuation(word) || word));
}
