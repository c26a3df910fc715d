import type { Schemas } from "@/api";

// As in crates/core/src/memory.rs.

/** What people may fill one list with. */
export const MAX_CHARS = 20_000;

/** Past this the agent has to make room before it adds. */
export const CHARS_FOR_AGENT: Record<Schemas["MemoryTarget"], number> = { memory: 4_000, user: 2_000 };

/** In code points, as the server counts. */
export const charsOf = (entries: { text: string }[]) =>
  entries.reduce((sum, { text }) => sum + [...text].length, 0);
