import { useEffect } from "react";
import { useLocation } from "wouter";
import { hasMod, isTyping } from "@/lib/keyboard";
import { isSingleKey } from "@/lib/singleKeys";
import { attempt, focusedRow, focusRow } from "@/shell";

/** How long `g` waits for its second key. */
const SEQUENCE_MS = 1500;
const AFTER_G: Record<string, string> = {
  i: "/",
  c: "/chats",
  b: "/board",
  s: "/schedules",
  p: "/projects",
  f: "/files",
  k: "/skills",
  m: "/memory",
};

const open = (dialog: "showAppPalette" | "showShortcutHelp") =>
  attempt("That could not be opened.", async () => (await import("./palette"))[dialog]());

const newTask = () =>
  attempt("That could not be opened.", async () =>
    (await import("@/features/tasks/NewTaskDialog")).showNewTask(),
  );

/** In the capture phase, since dialogs keep their keys to themselves and the browser has a use for this one. */
function onModK(event: KeyboardEvent) {
  if (!hasMod(event) || event.shiftKey || event.altKey || event.key?.toLowerCase() !== "k") return;
  event.preventDefault();
  if (!document.querySelector("dialog[open]")) void open("showAppPalette");
}

function onArrow(event: KeyboardEvent) {
  const step = ({ ArrowDown: 1, ArrowUp: -1 } as const)[event.key];
  if (!step || event.defaultPrevented || isTyping(event) || !focusedRow()) return;
  event.preventDefault();
  focusRow(step);
}

/** The keys that work on every page. Rows and chats handle their own. */
export function Shortcuts() {
  const [, navigate] = useLocation();
  useEffect(() => {
    let goUntil = 0;
    function onSingleKey(event: KeyboardEvent) {
      if (!isSingleKey(event)) return;
      const destination = event.timeStamp < goUntil ? AFTER_G[event.key] : undefined;
      goUntil = event.key === "g" ? event.timeStamp + SEQUENCE_MS : 0;
      if (destination) navigate(destination);
      else if (event.key === "c") navigate("/");
      else if (event.key === "n") void newTask();
      else if (event.key === "?") void open("showShortcutHelp");
      else if (event.key === "j" || event.key === "k") focusRow(event.key === "j" ? 1 : -1);
      else return;
      // The letter would land in a field that the next page focuses.
      event.preventDefault();
    }
    const ended = new AbortController();
    const { signal } = ended;
    addEventListener("keydown", onModK, { signal, capture: true });
    addEventListener("keydown", onArrow, { signal });
    addEventListener("keydown", onSingleKey, { signal });
    return () => ended.abort();
  }, [navigate]);
  return null;
}
