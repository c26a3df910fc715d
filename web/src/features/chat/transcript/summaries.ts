const HERMES_OPENING = /^\s*(\[CONTEXT COMPACTION — REFERENCE ONLY\].*:\n|\[CONTEXT SUMMARY\]:)/;
const HERMES_CLOSING = /--- END OF CONTEXT SUMMARY — .* ---\s*$/;

/** Hermes wraps a summary in a page of orders to the model, which would bury it for a reader. */
export const gistOf = (summary: string) => summary.replace(HERMES_OPENING, "").replace(HERMES_CLOSING, "");
