import { useLocation, useSearchParams } from "wouter";
import { STATUSES } from "../statuses";

type Changes = Record<string, string | undefined>;

/** What belongs to the board. All else in the address is its open chat's. */
const OWN = ["project", "owner", "column"];

/** The board's filters, a phone's column and the open chat, all of which are in the address. */
export function useBoardAddress() {
  const [params] = useSearchParams();
  const [, navigate] = useLocation();
  const get = (name: string) => params.get(name) || undefined;

  /** Without `open` among the changes, the chat is closed. */
  function hrefWith(changes: Changes): string {
    const all = { ...Object.fromEntries(OWN.map((name) => [name, get(name)])), ...changes };
    const set = Object.entries(all).filter((entry): entry is [string, string] => Boolean(entry[1]));
    return set.length > 0 ? `/board?${new URLSearchParams(set)}` : "/board";
  }
  return {
    filter: { project_id: get("project"), owner_id: get("owner") },
    column: STATUSES.find((status) => status === get("column")) ?? "in_progress",
    open: get("open"),
    hrefWith,
    change: (changes: Changes, options?: { replace: boolean }) => navigate(hrefWith(changes), options),
  };
}
