import { useQuery } from "@tanstack/react-query";
import { type KeyboardEvent, type RefObject, type SyntheticEvent, useId, useState } from "react";
import { flushSync } from "react-dom";
import { SuggestionList } from "@/features/commands/Suggestions";
import { membersQuery } from "@/features/projects/queries";
import { isActive } from "@/features/users/queries";
import { useMe } from "@/features/users/useMe";
import { indexAfterKey } from "@/lib/keyboard";
import { fitsTyped, mentionOf, openMention } from "./mentions";

const MAX_OFFERED = 20;

/** Completes `@name` at the caret of a text field, which takes `field`'s attributes and passes its keys on. */
export function useMentions(
  area: RefObject<HTMLTextAreaElement | null>,
  text: string,
  setText: (text: string) => void,
  projectId: string | null | undefined,
) {
  const id = useId();
  const me = useMe();
  const members = useQuery({ ...membersQuery(projectId ?? ""), enabled: Boolean(projectId) }).data ?? [];
  // Counted from the end, where typing leaves it unchanged.
  const [charsAfter, setCharsAfter] = useState(0);
  const before = text.slice(0, text.length - charsAfter);
  const [picked, setPicked] = useState({ before: "", index: 0 });
  const [dismissed, setDismissed] = useState<string>();
  if (dismissed !== undefined && dismissed !== before) setDismissed(undefined);

  const open = dismissed === before ? undefined : openMention(before);
  const people = members
    .filter((it) => open && it.user_id !== me.id && isActive(it) && fitsTyped(it, open.typed))
    .slice(0, MAX_OFFERED);
  const index = picked.before === before ? picked.index : 0;

  function choose(at: number) {
    const person = people[at];
    if (!open || !person) return;
    const start = `${before.slice(0, open.start)}${mentionOf(person, members)} `;
    flushSync(() => setText(start + text.slice(before.length).replace(/^ /, "")));
    area.current?.setSelectionRange(start.length, start.length);
    setCharsAfter((area.current?.value.length ?? start.length) - start.length);
  }

  /** Whether the key was for the list. */
  function takeKey({ key, shiftKey, ctrlKey, metaKey }: KeyboardEvent): boolean {
    if (people.length === 0 || shiftKey || ctrlKey || metaKey) return false;
    if (key === "ArrowDown" || key === "ArrowUp")
      setPicked({ before, index: indexAfterKey(key, index, people.length) ?? 0 });
    else if (key === "Escape") setDismissed(before);
    else if (key === "Tab" || key === "Enter") choose(index);
    else return false;
    return true;
  }

  const options = people.map(({ user_id, name, email }) => ({
    text: user_id,
    label: name,
    description: email,
  }));
  const list = people.length > 0 && (
    <SuggestionList id={id} label="People" items={options} index={index} onChoose={choose} />
  );
  const followCaret = ({ currentTarget: { value, selectionEnd } }: SyntheticEvent<HTMLTextAreaElement>) =>
    setCharsAfter(value.length - selectionEnd);
  const field = {
    "aria-autocomplete": "list",
    "aria-controls": list ? id : undefined,
    "aria-activedescendant": list ? `${id}-${index}` : undefined,
    onSelect: followCaret,
  } as const;
  return { list, field, takeKey };
}
