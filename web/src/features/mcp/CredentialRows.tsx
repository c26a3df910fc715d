import { Plus, X } from "lucide-react";
import settings from "@/features/settings/settings.module.css";
import { newId } from "@/lib/ids";
import { Button, IconButton, Row, Stack, TextField } from "@/ui";
import { VERBATIM } from "@/ui/forms";
import type { CredentialRow } from "./credentials";
import styles from "./mcp.module.css";

const WORDS = {
  http: { title: "Headers", one: "Header", name: "Authorization", value: "Bearer …", target: "host" },
  stdio: { title: "Variables", one: "Variable", name: "API_KEY", value: "Value", target: "command" },
};

interface CredentialRowsProps {
  type: keyof typeof WORDS;
  rows: CredentialRow[];
  /** Stored values do not follow a server to another host or command. */
  hasMoved: boolean;
  onChange(rows: CredentialRow[]): void;
}

export function CredentialRows({ type, rows, hasMoved, onChange }: CredentialRowsProps) {
  const words = WORDS[type];
  const change = (row: CredentialRow, changes: Partial<CredentialRow>) =>
    onChange(rows.map((each) => (each === row ? { ...row, ...changes } : each)));
  const add = () => onChange([...rows, { key: newId(), name: "", value: "", isStored: false }]);

  return (
    <fieldset>
      <legend className={styles.legend}>{words.title}</legend>
      <Stack gap={8}>
        {rows.map((row, index) => {
          const label = `${words.one} ${index + 1}`;
          const isBlank = !row.name && !row.value;
          const isKept = row.isStored && !hasMoved;
          const storedHint = isKept ? "Unchanged" : "Enter it again";
          return (
            <div key={row.key} className={styles.credential}>
              <TextField
                label={`${label} name`}
                hideLabel
                placeholder={words.name}
                readOnly={row.isStored}
                required={!isBlank}
                value={row.name}
                onChange={({ target }) => change(row, { name: target.value })}
                {...VERBATIM}
              />
              <TextField
                label={`${label} value`}
                hideLabel
                type="password"
                placeholder={row.isStored ? storedHint : words.value}
                required={!isBlank && !isKept}
                value={row.value}
                onChange={({ target }) => change(row, { value: target.value })}
                {...VERBATIM}
                autoComplete="new-password"
              />
              <IconButton
                icon={X}
                label={`Remove ${label.toLowerCase()}`}
                onClick={() => onChange(rows.filter((each) => each !== row))}
              />
            </div>
          );
        })}
        <p className={settings.note} aria-live="polite">
          {hasMoved && rows.some((row) => row.isStored)
            ? `The ${words.target} has changed, so enter each value again or remove it.`
            : "For keys and tokens. Values are stored encrypted, and not shown again."}
        </p>
        <Row>
          <Button size="small" icon={Plus} onClick={add}>
            Add {words.one.toLowerCase()}
          </Button>
        </Row>
      </Stack>
    </fieldset>
  );
}
