import { useSearchParams } from "wouter";

/** A chat's side panel, which is in the address. What else is there, such as a board's filters, stays. */
export function usePanel() {
  const [params, setParams] = useSearchParams();
  return {
    panel: params.get("panel"),
    /** Which changes it shows: `all`, or a run's id. Without it, a task's present round. */
    of: params.get("of"),
    show(panel?: "files" | "changes", of?: string, options?: { replace: boolean }) {
      const next = new URLSearchParams([...params].filter(([name]) => name !== "panel" && name !== "of"));
      if (panel) next.set("panel", panel);
      if (of) next.set("of", of);
      setParams(next, options);
    },
  };
}
