import { Trash2 } from "lucide-react";
import { Fragment, type KeyboardEvent, useEffect, useMemo, useRef, useState } from "react";
import { UnfoldButton } from "@/code/CodeFrame";
import { DiffLines, LineView } from "@/code/DiffView";
import { type DiffLine, parseDiff } from "@/code/diff";
import { formatCount } from "@/lib/format";
import { indexAfterKey } from "@/lib/keyboard";
import { IconButton, TextArea } from "@/ui";
import { isSameLine, type Line, placeOf, useReviewDraft } from "./draft";
import styles from "./File.module.css";

const FIRST_LINES = 120;
const MORE_LINES = 1000;
const QUOTED_CHARS = 200;

/** Cut between characters, since the server refuses half of one. */
const quoteOf = (text: string) => [...text.slice(0, 2 * QUOTED_CHARS)].slice(0, QUOTED_CHARS).join("");

interface DiffProps {
  sessionId: string;
  path: string;
  diff: string;
  canComment: boolean;
}

/** A file's lines are one stop for Tab, and the arrows go through them. */
function onArrow(event: KeyboardEvent<HTMLElement>) {
  const buttons = [
    ...(event.currentTarget.closest("section")?.querySelectorAll<HTMLElement>("[data-line]") ?? []),
  ];
  const next = buttons[indexAfterKey(event.key, buttons.indexOf(event.currentTarget), buttons.length) ?? -1];
  if (!next) return;
  event.preventDefault();
  next.focus();
}

/** One file's diff, on whose lines a reviewer can comment. */
export function Diff({ sessionId, path, diff, canComment }: DiffProps) {
  const all = useMemo(() => parseDiff(diff).flatMap(({ lines }) => lines), [diff]);
  const [count, setCount] = useState(FIRST_LINES);
  const lines = all.slice(0, count);
  const { textAt, write, remove } = useReviewDraft(sessionId);
  const [opened, setOpened] = useState<{ line: Line; button: HTMLElement }>();

  // Focus reveals only the caret, and a comment's first word makes a phone's review bar taller.
  const openedBox = useRef<HTMLDivElement>(null);
  const hasWords = Boolean(opened && textAt(opened.line)?.trim());
  // biome-ignore lint/correctness/useExhaustiveDependencies: these are what move the box or the bar
  useEffect(() => {
    openedBox.current?.scrollIntoView({ block: "nearest" });
  }, [opened, hasWords]);

  const lineOf = ({ kind, text, oldNumber, newNumber }: DiffLine): Line | undefined => {
    const line = newNumber ?? oldNumber;
    if (!canComment || line === undefined) return undefined;
    return { path, line, removed: kind === "removed", quote: quoteOf(text) };
  };
  function open(line: Line, button: HTMLElement) {
    write(line, textAt(line) ?? "");
    setOpened({ line, button });
  }
  const isOpened = (line: Line) => opened !== undefined && isSameLine(opened.line, line);
  function discard(line: Line) {
    if (isOpened(line)) opened?.button.focus();
    remove(line);
  }

  return (
    <>
      <DiffLines lines={lines}>
        {lines.map((shown, index) => {
          const line = lineOf(shown);
          const text = line && textAt(line);
          return (
            // biome-ignore lint/suspicious/noArrayIndexKey: the lines never reorder
            <Fragment key={index}>
              <LineView {...shown}>
                {line && (
                  <button
                    type="button"
                    data-line
                    tabIndex={index === 0 ? 0 : -1}
                    aria-label={`Comment on ${placeOf(line)}`}
                    className={styles.gutter}
                    onClick={({ currentTarget }) => open(line, currentTarget)}
                    onKeyDown={onArrow}
                  />
                )}
              </LineView>
              {line && text !== undefined && (
                <div ref={isOpened(line) ? openedBox : undefined} className={styles.comment}>
                  <TextArea
                    label={`Your comment on ${placeOf(line)}`}
                    hideLabel
                    placeholder="What should change here?"
                    hint="Sent when you request changes."
                    rows={2}
                    autoFocus={isOpened(line)}
                    value={text}
                    onChange={({ target }) => write(line, target.value)}
                    onKeyDown={(event) => {
                      if (event.key !== "Escape" || text.trim()) return;
                      event.preventDefault();
                      discard(line);
                    }}
                  />
                  <IconButton
                    icon={Trash2}
                    label="Discard comment"
                    size="small"
                    onClick={() => discard(line)}
                  />
                </div>
              )}
            </Fragment>
          );
        })}
      </DiffLines>
      {count < all.length && (
        <UnfoldButton onClick={() => setCount(count + MORE_LINES)}>
          Show {formatCount(Math.min(MORE_LINES, all.length - count), "more line")}
        </UnfoldButton>
      )}
    </>
  );
}
