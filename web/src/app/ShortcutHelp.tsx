import { Fragment } from "react";
import { MOD_LABEL } from "@/lib/keyboard";
import { singleKeys } from "@/lib/singleKeys";
import { useStore } from "@/lib/store";
import { showDialog } from "@/shell";
import { Dialog, Kbd, Switch } from "@/ui";
import styles from "./ShortcutHelp.module.css";

/** What each does, then its keys. "then" and "or" are words between keys. */
const SHORTCUTS: Record<string, [string, ...string[]][]> = {
  Anywhere: [
    ["Search and go", MOD_LABEL, "K"],
    ["New chat", "c"],
    ["New task", "n"],
    ["Go to the Inbox", "g", "then", "i"],
    ["Go to Chats", "g", "then", "c"],
    ["Go to the Board", "g", "then", "b"],
    ["Go to Schedules", "g", "then", "s"],
    ["Go to Projects", "g", "then", "p"],
    ["Go to Files", "g", "then", "f"],
    ["Go to Skills", "g", "then", "k"],
    ["Go to Memory", "g", "then", "m"],
    ["This help", "?"],
    ["Close a dialog", "Esc"],
  ],
  Lists: [
    ["Next", "j", "or", "↓"],
    ["Previous", "k", "or", "↑"],
    ["Open", "Enter"],
    ["Archive or restore", "e"],
    ["Move to a project", "m"],
    ["Mark as unread or read", "u"],
  ],
  "On the board": [
    ["Another column", "←", "or", "→"],
    ["Take the card there", "Shift", "←", "or", "→"],
    ["Move menu", "m"],
  ],
  "In the Inbox": [
    ["Allow, accept or retry", MOD_LABEL, "Enter"],
    ["Deny, request changes or reply", "r"],
    ["Dismiss", "e"],
  ],
  "In a chat": [
    ["Changes", "d"],
    ["Go to the approval or review", "a"],
    ["Expand or collapse all steps", "o"],
    ["New line", "Shift", "Enter"],
    ["Stop the run", MOD_LABEL, "."],
    ["Commands", "/"],
    ["Edit your last message", "↑"],
  ],
};

export function showShortcutHelp(): void {
  showDialog((close) => <ShortcutHelp onClose={close} />);
}

function ShortcutHelp({ onClose }: { onClose(): void }) {
  const areOn = useStore(singleKeys);
  return (
    <Dialog title="Keyboard shortcuts" size="wide" onClose={onClose}>
      <div className={styles.setting}>
        <Switch data-autofocus label="Single-key shortcuts" checked={areOn} onChange={singleKeys.set} />
        <p>They work outside text fields. With them off, find this help through {MOD_LABEL} K.</p>
      </div>
      <div className={styles.groups}>
        {Object.entries(SHORTCUTS).map(([where, shortcuts]) => (
          <section key={where}>
            <h3>{where}</h3>
            <dl>
              {shortcuts.map(([effect, ...keys]) => (
                <Fragment key={effect}>
                  <dt>{effect}</dt>
                  <dd>
                    {keys.map((key) => (key === "then" || key === "or" ? key : <Kbd key={key}>{key}</Kbd>))}
                  </dd>
                </Fragment>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
