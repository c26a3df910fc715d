import { Clock, Ellipsis, Pencil, RotateCcw, Trash2, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useSearchParams } from "wouter";
import shared from "@/features/scopes/scopes.module.css";
import { useEditing } from "@/features/scopes/useEditing";
import { showDialog } from "@/shell";
import { IconButton, Menu, MenuItem, MenuSeparator } from "@/ui";
import { erase, remove, restore, setText, undo } from "./actions";
import { EntryForm } from "./EntryForm";
import { History, Version } from "./History";
import type { Memory } from "./queries";

const NAME_CHARS = 40;

/** Its first words, which name its menu. */
function nameOf({ text }: Memory): string {
  const chars = [...text.replace(/\s+/g, " ")];
  return chars.slice(0, NAME_CHARS).join("") + (chars.length > NAME_CHARS ? "…" : "");
}

interface EntryProps {
  memory: Memory;
  canWrite: boolean;
  /** It has been removed from this list, and shows only while there are unsaved changes to it. */
  hasLeft?: boolean;
}

export function Entry({ memory, canWrite, hasLeft }: EntryProps) {
  const isWanted = useSearchParams()[0].get("edit") === memory.id;
  const [state, setState] = useState<"untouched" | "opened" | "closed">(isWanted ? "opened" : "untouched");
  const close = () => setState("closed");
  const editing = useEditing({
    id: memory.id,
    subject: "memories",
    stored: { text: memory.text },
    send: ({ text = memory.text }) => setText(memory, text),
    onSaved: close,
  });
  const isEditing = canWrite && (state === "opened" || editing.isUnsaved);

  // The form has taken the focus away with it.
  const row = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (state === "closed" && !isEditing) row.current?.querySelector<HTMLElement>("[data-row]")?.focus();
  }, [state, isEditing]);

  if (isEditing) {
    const action = memory.removed ? "Save and bring back" : "Save";
    return (
      <EntryForm
        editing={editing}
        label="Memory"
        hint={memory.removed ? "This memory has been removed." : undefined}
        action={action}
        isOpened={state === "opened"}
        onClose={close}
      />
    );
  }

  if (hasLeft) return null;

  const name = nameOf(memory);
  const showHistory = () => showDialog((onClose) => <History {...{ memory, canWrite, onClose }} />);
  const verb = memory.removed ? "Removed" : memory.version === 1 ? "Added" : "Changed";
  return (
    <li ref={row} className={shared.row}>
      <Version version={memory} verb={verb} />
      {canWrite ? (
        <Menu
          label={name}
          placement="bottom-end"
          trigger={<IconButton data-row icon={Ellipsis} label={`Manage ${name}`} />}
        >
          {memory.removed ? (
            <MenuItem icon={RotateCcw} onSelect={() => restore(memory)}>
              Bring back
            </MenuItem>
          ) : (
            <MenuItem icon={Pencil} onSelect={() => setState("opened")}>
              Edit
            </MenuItem>
          )}
          <MenuItem icon={Clock} onSelect={showHistory}>
            History
          </MenuItem>
          {!memory.removed && memory.version > 1 && (
            <MenuItem icon={RotateCcw} onSelect={() => undo(memory)}>
              Undo last change
            </MenuItem>
          )}
          <MenuSeparator />
          {!memory.removed && (
            <MenuItem icon={X} onSelect={() => remove(memory)}>
              Remove
            </MenuItem>
          )}
          <MenuItem icon={Trash2} danger onSelect={() => erase(memory)}>
            Delete for good
          </MenuItem>
        </Menu>
      ) : (
        <IconButton data-row icon={Clock} label={`History of ${name}`} onClick={showHistory} />
      )}
    </li>
  );
}
