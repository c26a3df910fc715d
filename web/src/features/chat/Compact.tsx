import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { messageOf } from "@/api";
import { tryCommand } from "@/features/commands/commands";
import { Banner, Button, TextField } from "@/ui";
import styles from "./Chat.module.css";

/** `/compact`, for those who do not know the command. */
export default function Compact({ sessionId, onStarted }: { sessionId: string; onStarted(): void }) {
  const [focus, setFocus] = useState("");
  const compact = useMutation({
    mutationFn: () => tryCommand(`/compact ${focus}`.trim(), sessionId),
    onSuccess: onStarted,
  });
  return (
    <form
      className={styles.compact}
      onSubmit={(event) => {
        event.preventDefault();
        if (!compact.isPending) compact.mutate();
      }}
    >
      <TextField
        label="Keep above all (optional)"
        placeholder="The decisions about the API"
        value={focus}
        onChange={({ target }) => setFocus(target.value)}
      />
      {compact.error && <Banner tone="danger">{messageOf(compact.error)}</Banner>}
      <Button type="submit" busy={compact.isPending}>
        Compact now
      </Button>
    </form>
  );
}
