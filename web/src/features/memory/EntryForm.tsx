import { type KeyboardEvent, useEffect, useRef } from "react";
import { fieldError } from "@/api";
import { Clashes } from "@/features/scopes/Clashes";
import type { Editing } from "@/features/scopes/useEditing";
import { hasMod, isComposing } from "@/lib/keyboard";
import { Button, Row, TextArea } from "@/ui";
import { Form, FormError } from "@/ui/forms";
import styles from "./memory.module.css";

interface EntryFormProps {
  editing: Editing<{ text: string }>;
  label: string;
  placeholder?: string;
  hint?: string;
  action: string;
  /** By a press just now, and not for a draft from before, which must not take the focus. */
  isOpened: boolean;
  onClose(): void;
}

/** A row that is being written. Mod+Enter saves it and Escape cancels. */
export function EntryForm({ editing, label, placeholder, hint, action, isOpened, onClose }: EntryFormProps) {
  const area = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (!isOpened || !area.current) return;
    const { length } = area.current.value;
    area.current.focus();
    area.current.setSelectionRange(length, length);
  }, [isOpened]);

  const save = () => (editing.isUnsaved ? editing.save() : onClose());
  function cancel() {
    editing.discard();
    onClose();
  }
  function onKeyDown(event: KeyboardEvent) {
    if (isComposing(event.nativeEvent)) return;
    if (event.key === "Escape") cancel();
    if (event.key === "Enter" && hasMod(event)) save();
  }

  return (
    <li className={styles.form}>
      <Form onSubmit={save}>
        <TextArea
          ref={area}
          label={label}
          hideLabel
          dir="auto"
          placeholder={placeholder}
          hint={hint}
          error={fieldError(editing.error, "text")}
          value={editing.values.text}
          onChange={({ target }) => editing.change({ text: target.value })}
          onKeyDown={onKeyDown}
        />
        <Clashes
          editing={editing}
          name="This memory"
          describe={(_, text) => ({ label, text: String(text) })}
        />
        <FormError error={editing.error} fields={["text"]} />
        <Row className={styles.actions}>
          <Button variant="ghost" onClick={cancel}>
            Cancel
          </Button>
          <Button type="submit" variant="primary" busy={editing.isSaving}>
            {action}
          </Button>
        </Row>
      </Form>
    </li>
  );
}
