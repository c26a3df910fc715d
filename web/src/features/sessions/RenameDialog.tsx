import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, fieldError, messageOf, unwrap } from "@/api";
import { Button, Dialog, TextField } from "@/ui";
import { refreshLists, showChange } from "./changes";
import type { Session } from "./titles";

export function RenameDialog({ session, onClose }: { session: Session; onClose(): void }) {
  const [title, setTitle] = useState(session.title ?? "");
  const save = useMutation({
    mutationFn: () =>
      unwrap(api.PATCH("/api/v1/sessions/{id}", { params: { path: session }, body: { title } })),
    onSuccess(renamed) {
      showChange(session.id, renamed);
      void refreshLists();
      onClose();
    },
  });
  return (
    <Dialog
      title="Rename chat"
      onClose={onClose}
      onSubmit={save.mutate}
      actions={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={save.isPending}>
            Rename
          </Button>
        </>
      }
    >
      <TextField
        label="Title"
        hint="A word such as #billing becomes a tag that you can filter by."
        required
        maxLength={200}
        autoComplete="off"
        data-autofocus
        value={title}
        error={save.error && (fieldError(save.error, "title") ?? messageOf(save.error))}
        onFocus={(event) => event.target.select()}
        onChange={(event) => setTitle(event.target.value)}
      />
    </Dialog>
  );
}
