import { type ReactNode, useEffect } from "react";
import { createStore, useStore } from "@/lib/store";
import { Button } from "./Button";
import { Dialog } from "./Dialog";

interface Question {
  title: string;
  /** What will happen, and whether it can be undone. */
  message: ReactNode;
  /** The verb on the button: "Delete chat", never "OK". */
  action: string;
  danger?: boolean;
}

const asked = createStore<(Question & { answer(confirmed: boolean): void }) | null>(null);

/** Asks in a dialog. Dismissing it, or asking something else meanwhile, answers no. */
export function confirm(question: Question): Promise<boolean> {
  asked.get()?.answer(false);
  return new Promise((resolve) => {
    asked.set({
      ...question,
      answer(confirmed) {
        asked.set(null);
        resolve(confirmed);
      },
    });
  });
}

export function ConfirmHost() {
  const question = useStore(asked);
  useEffect(() => {
    // The page that asked is gone after Back.
    const decline = () => asked.get()?.answer(false);
    window.addEventListener("popstate", decline);
    return () => window.removeEventListener("popstate", decline);
  }, []);
  if (!question) return null;
  const { title, message, action, danger, answer } = question;
  return (
    <Dialog
      role="alertdialog"
      title={title}
      description={message}
      onClose={() => answer(false)}
      actions={
        <>
          <Button onClick={() => answer(false)}>Cancel</Button>
          <Button
            variant={danger ? "danger" : "primary"}
            data-autofocus={danger ? undefined : ""}
            onClick={() => answer(true)}
          >
            {action}
          </Button>
        </>
      }
    />
  );
}
