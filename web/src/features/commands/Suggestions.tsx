import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type KeyboardEvent, useEffect, useId, useState } from "react";
import { api, unwrap } from "@/api";
import { cx } from "@/lib/cx";
import { indexAfterKey } from "@/lib/keyboard";
import { looksLikeCommand } from "./commands";
import styles from "./Suggestions.module.css";

const MAX_LINE_CHARS = 100;

/** Completes a slash command in a text field, which takes `field`'s attributes and passes its keys on. */
export function useSuggestions(
  text: string,
  sessionId: string | undefined,
  onChoose: (text: string) => void,
) {
  const id = useId();
  const [picked, setPicked] = useState({ text: "", index: 0 });
  const [dismissed, setDismissed] = useState<string>();
  if (dismissed !== undefined && dismissed !== text) setDismissed(undefined);
  const isWanted =
    looksLikeCommand(text) && text.length < MAX_LINE_CHARS && !text.includes("\n") && text !== dismissed;
  const { data, isPlaceholderData } = useQuery({
    queryKey: ["commands", "suggestions", sessionId, isWanted && text],
    queryFn: ({ signal }) =>
      unwrap(
        api.GET("/api/v1/commands/suggestions", {
          params: { query: { text, session_id: sessionId } },
          signal,
        }),
      ),
    enabled: isWanted,
    placeholderData: keepPreviousData,
    // Models and workspaces come and go.
    gcTime: 0,
    retry: false,
  });

  const isNaming = !/\s/.test(text);
  // The last answer is shown while the next is on its way, as far as it still fits.
  const fits = (line: string) =>
    !isPlaceholderData || line.startsWith(isNaming ? text.toLowerCase() : `${text.split(" ")[0]} `);
  const items = isWanted ? (data?.items ?? []).filter((item) => fits(item.text)) : [];
  const hasPicked = picked.text === text;
  const index = hasPicked ? picked.index : 0;
  const active = items[index];
  const activeId = active && `${id}-${index}`;

  /** Whether the key was for the list. */
  function takeKey({ key, shiftKey }: KeyboardEvent): boolean {
    if (!active || shiftKey) return false;
    // Enter sends a whole name, and an argument as it is typed: the server matches it loosely.
    const entersChoice = (isNaming || hasPicked) && active.text.trim() !== text.trim();
    if (key === "ArrowDown" || key === "ArrowUp")
      setPicked({ text, index: indexAfterKey(key, index, items.length) ?? 0 });
    else if (key === "Escape") setDismissed(text);
    else if ((key === "Tab" && active.text !== text) || (key === "Enter" && entersChoice))
      onChoose(active.text);
    else return false;
    return true;
  }

  const list = items.length > 0 && (
    <SuggestionList
      id={id}
      label="Commands"
      items={items}
      index={index}
      onChoose={(at) => onChoose(items[at]?.text ?? text)}
    />
  );
  const field = {
    "aria-autocomplete": "list",
    "aria-controls": list ? id : undefined,
    "aria-activedescendant": activeId,
  } as const;
  return { list, field, takeKey };
}

interface SuggestionListProps {
  /** An option's id is this, a dash and its index. */
  id: string;
  label: string;
  items: { text: string; label: string; description: string }[];
  index: number;
  onChoose(index: number): void;
}

export function SuggestionList({ id, label, items, index, onChoose }: SuggestionListProps) {
  useEffect(() => {
    document.getElementById(`${id}-${index}`)?.scrollIntoView({ block: "nearest" });
  }, [id, index]);
  return (
    <div id={id} role="listbox" aria-label={label} tabIndex={-1} className={styles.list}>
      {items.map((item, at) => (
        <button
          key={item.text}
          id={`${id}-${at}`}
          type="button"
          role="option"
          tabIndex={at === index ? 0 : -1}
          aria-selected={at === index}
          className={styles.option}
          // The focus, and a phone's keyboard, stay with the field.
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => onChoose(at)}
        >
          <b className="truncate">{item.label}</b>{" "}
          <span className={cx("truncate", styles.about)}>{item.description}</span>
        </button>
      ))}
    </div>
  );
}
