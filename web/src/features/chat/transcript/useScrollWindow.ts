import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import type { Place } from "../state/chat";
import type { Live } from "../state/reducer";
import { findWords } from "./marks";
import type { Row } from "./rows";

/** Rows are added when the reader is this near to an end, and may go when they are twice as far away. */
const MARGIN_PX = 700;
const ROWS_AT_A_TIME = 8;
/** Below this nothing is removed, so that selecting and the browser's search cover an ordinary chat. */
const MAX_ELEMENTS = 1100;
const BOTTOM_SLACK_PX = { leaving: 4, arriving: 48 };

/** Where to show the chat: at a message, or without a number at its end. Each new object is obeyed once. */
export interface Destination {
  number?: number;
  /** What a search matched in that message. */
  words?: string[];
  /** Exactly where the reader was before. */
  place?: Place;
}

interface Options {
  rows: Row[];
  live: Live | undefined;
  destination: Destination;
  hasOlder: boolean;
  hasNewer: boolean;
  extend(side: "older" | "newer"): void;
  onMove(place: Place | undefined): void;
}

/** The row that shows a message: its text if it has any, or else the nearest. */
export function rowAt(rows: Row[], number: number): Row | undefined {
  const said = rows.find((row) => row.first === number && (row.kind === "text" || row.kind === "request"));
  return said ?? rows.find((row) => row.last >= number) ?? rows.at(-1);
}

function rowFor(rows: Row[], { number, place }: Destination): Row | undefined {
  if (number === undefined) return undefined;
  return rows.find(({ key }) => key === place?.key) ?? rowAt(rows, number);
}

function scrollTopFor(box: HTMLElement, row: HTMLElement, { words, place }: Destination): number {
  // What was unfolded then may be folded now.
  if (place) return row.offsetTop + Math.min(place.offset, row.offsetHeight);
  const match = words && findWords(row, words)[0]?.getBoundingClientRect();
  const depth = match ? match.top - row.getBoundingClientRect().top : 0;
  // A match near the start of its message is best read with that start.
  return row.offsetTop + (depth > box.clientHeight / 2 ? depth : 0) - box.clientHeight / 4;
}

function rangeFor(rows: Row[], destination: Destination) {
  const hit = rowFor(rows, destination);
  const index = hit ? rows.indexOf(hit) : rows.length;
  const to = rows[index + ROWS_AT_A_TIME]?.last ?? Infinity;
  return { destination, from: rows[index - ROWS_AT_A_TIME]?.first ?? 0, to };
}

/**
 * Draws only the rows near the reader, and holds their place while rows come, go and grow. At the
 * bottom it follows what arrives. Each row must be one child of `content`, with `data-row` for its key.
 */
export function useScrollWindow({ rows, live, destination, hasOlder, hasNewer, extend, onMove }: Options) {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const [range, setRange] = useState(() => rangeFor(rows, destination));
  const [isAtEnd, setIsAtEnd] = useState(true);
  const place = useRef({
    reached: undefined as Destination | undefined,
    follows: false,
    live,
    rowCount: 0,
    hasAppeared: false,
    scrollTop: 0,
    anchors: [] as [HTMLElement, number][],
  }).current;

  const shown = rows.filter((row) => row.last >= range.from && row.first <= range.to);
  if (range.destination !== destination) setRange(rangeFor(rows, destination));
  // A retry or a clearing has removed all that was drawn.
  else if (shown.length === 0 && rows.length > 0) setRange({ ...rangeFor(rows, {}), destination });
  const showsEnd = !hasNewer && shown.at(-1) === rows.at(-1);

  function holdPlace(box: HTMLElement, elements: HTMLElement[]) {
    const bottom = box.scrollHeight - box.clientHeight;
    const gap = bottom - box.scrollTop;
    const moved = box.scrollTop - place.scrollTop;
    if (place.reached !== destination) {
      place.reached = destination;
      const key = rowFor(rows, destination)?.key;
      const hit = elements.find((element) => element.dataset.row === key);
      place.follows = !hit;
      box.scrollTop = hit ? scrollTopFor(box, hit, destination) : bottom;
      return;
    }
    if (moved < -1 && gap > BOTTOM_SLACK_PX.leaving) place.follows = false;
    if (moved > 0 && gap < BOTTOM_SLACK_PX.arriving && showsEnd) place.follows = true;
    const [anchor, top = 0] = place.anchors.find(([element]) => element.isConnected) ?? [];
    if (place.follows) box.scrollTop = bottom;
    else if (anchor && anchor.offsetTop !== top) {
      // When the content shrinks, the browser has already moved the view by a part of it.
      box.scrollTop = (gap < 1 && moved < 0 ? place.scrollTop : box.scrollTop) + anchor.offsetTop - top;
    }
  }

  function moveWindow(box: HTMLElement, elements: HTMLElement[]) {
    const [first, last] = [shown[0], shown.at(-1)];
    let { from, to } = range;
    if (box.getElementsByTagName("*").length > MAX_ELEMENTS) {
      const near = shown.filter((_, index) => isWithin(box, elements[index], 2 * MARGIN_PX));
      if (near[0] && near[0] !== first) from = near[0].first;
      if (!place.follows && near.at(-1) !== last) to = near.at(-1)?.last ?? to;
    }
    if (box.scrollTop < MARGIN_PX) {
      if (first && first !== rows[0])
        from = rows[rows.indexOf(first) - ROWS_AT_A_TIME]?.first ?? rows[0]?.first ?? 0;
      else if (hasOlder) {
        from = first?.first ?? 0;
        extend("older");
      }
    }
    if (box.scrollHeight - box.clientHeight - box.scrollTop < MARGIN_PX) {
      if (last && last !== rows.at(-1))
        to = (rows[rows.indexOf(last) + ROWS_AT_A_TIME] ?? rows.at(-1) ?? last).last;
      else if (hasNewer) {
        to = last?.last ?? to;
        extend("newer");
      } else to = Infinity;
    }
    if (from !== range.from || to !== range.to) setRange({ destination, from, to });
  }

  const settle = useEffectEvent(() => {
    const box = scroller.current;
    if (!box || !content.current) return;
    const elements = ([...content.current.children] as HTMLElement[]).filter((it) => it.dataset.row);
    holdPlace(box, elements);
    const isAtBottom = box.scrollHeight - box.clientHeight - box.scrollTop < BOTTOM_SLACK_PX.arriving;
    place.scrollTop = box.scrollTop;
    place.anchors = elements.filter((it) => isWithin(box, it, 0)).map((it) => [it, it.offsetTop]);
    const [anchor, top = 0] = place.anchors[0] ?? [];
    const row = place.follows ? undefined : shown.find(({ key }) => key === anchor?.dataset.row);
    onMove(row && { number: row.first, key: row.key, offset: box.scrollTop - top });
    setIsAtEnd(place.follows || (showsEnd && isAtBottom));
    // Rows beyond a full view can wait until it has been painted.
    if (place.hasAppeared || box.scrollHeight <= box.clientHeight) moveWindow(box, elements);
  });

  useLayoutEffect(() => {
    const hasOnlyGrown =
      place.live !== live && place.rowCount === rows.length && place.reached === destination;
    place.live = live;
    place.rowCount = rows.length;
    // Measuring here would force a layout. The observer follows words after the frame's own.
    if (!hasOnlyGrown) settle();
  });
  useEffect(() => {
    const box = scroller.current;
    if (!box || !content.current) return;
    const ended = new AbortController();
    const observer = new ResizeObserver(() => {
      place.hasAppeared = true;
      settle();
    });
    observer.observe(box);
    observer.observe(content.current);
    box.addEventListener("scroll", () => settle(), { passive: true, signal: ended.signal });
    // What the reader unfolds must stay under their eyes, and not be pushed off the top.
    const stayPut = ({ target }: Event) => {
      const canScroll = box.scrollHeight > box.clientHeight;
      if (canScroll && (target as Element).closest("[aria-expanded=false], [data-unfolds]"))
        place.follows = false;
    };
    box.addEventListener("click", stayPut, { signal: ended.signal });
    return () => {
      ended.abort();
      observer.disconnect();
    };
  }, [place]);

  return { scroller, content, shown, showsEnd, isAtEnd };
}

function isWithin(box: HTMLElement, element: HTMLElement | undefined, margin: number): boolean {
  if (!element) return false;
  const top = element.offsetTop - box.scrollTop;
  return top + element.offsetHeight > -margin && top < box.clientHeight + margin;
}
