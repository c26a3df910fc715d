import { useSearchParams } from "wouter";

/** The line at which the address asks for a file to be opened. */
export function useWantedLine(): number | undefined {
  const line = Number(useSearchParams()[0].get("line"));
  return Number.isInteger(line) && line > 0 ? line : undefined;
}
