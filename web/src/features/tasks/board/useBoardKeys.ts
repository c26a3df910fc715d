import { type RefObject, useEffect, useRef } from "react";
import { isSingleKey } from "@/lib/singleKeys";
import { useKeyDown } from "@/lib/useKeyDown";
import { focusRow } from "@/shell";
import { archive, moveTask, toggleUnreadOf } from "../moves";
import type { Task } from "../queries";
import { STATUSES } from "../statuses";

const SIDEWAYS: Record<string, 1 | -1> = { ArrowRight: 1, ArrowLeft: -1 };

const cardOf = (element: unknown) =>
  element instanceof Element ? element.closest<HTMLElement>("[data-card]") : null;

/** The card at the same height in the next column that has any. */
function neighbour(board: HTMLElement, card: HTMLElement, step: 1 | -1) {
  const columns = [...board.querySelectorAll("ul:has([data-card])")];
  const beside = columns[columns.findIndex((list) => list.contains(card)) + step];
  const cards = [...(beside?.querySelectorAll("[data-card]") ?? [])];
  const { top } = card.getBoundingClientRect();
  return cards.find((other) => other.getBoundingClientRect().bottom > top) ?? cards.at(-1);
}

/** Left and right go between columns, and with Shift take the card along. Up and down are every list's keys. */
export function useBoardKeys(board: RefObject<HTMLElement | null>, find: (id: string) => Task | undefined) {
  useKeyDown((event) => {
    const card = cardOf(event.target);
    const task = find(card?.dataset.card ?? "");
    if (!board.current || !card || !task || event.altKey || event.ctrlKey || event.metaKey) return;
    // Only those who may move it have this.
    const menu = card.querySelector("button");
    const step = SIDEWAYS[event.key];
    const status = step && STATUSES[STATUSES.indexOf(task.status) + step];
    if (event.key === "m" && isSingleKey(event)) menu?.click();
    else if (event.key === "u" && isSingleKey(event)) void toggleUnreadOf(task);
    else if (event.key === "e" && isSingleKey(event) && menu) {
      if (!focusRow(1)) focusRow(-1);
      void archive(task);
    } else if (step && !event.shiftKey) neighbour(board.current, card, step)?.querySelector("a")?.focus();
    else if (status && menu && !event.repeat) void moveTask(task, status);
    else return;
    event.preventDefault();
  });

  const focusedId = useRef<string>(undefined);
  useEffect(() => {
    const ended = new AbortController();
    const { signal } = ended;
    function remember({ target }: Event) {
      const isAside = target instanceof Element && target.closest("dialog, [data-over-board]");
      if (!isAside) focusedId.current = cardOf(target)?.dataset.card;
    }
    addEventListener("focusin", remember, { signal });
    addEventListener("pointerdown", remember, { signal });
    return () => ended.abort();
  }, []);

  // A card that changes column is drawn anew, and one under a chat is inert. Either would lose the focus.
  useEffect(() => {
    if (document.activeElement !== document.body || !focusedId.current) return;
    const link = board.current?.querySelector<HTMLElement>(`[data-card="${focusedId.current}"] a`);
    link?.focus({ preventScroll: true });
  });
}
