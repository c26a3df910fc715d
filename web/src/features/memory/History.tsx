import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import type { Schemas } from "@/api";
import { Author } from "@/features/scopes/Author";
import shared from "@/features/scopes/scopes.module.css";
import { Button, Dialog, Stack, Time } from "@/ui";
import { FormError, Loaded, useChange } from "@/ui/forms";
import { setText } from "./actions";
import styles from "./memory.module.css";
import { historyQuery, type Memory } from "./queries";

type MemoryVersion = Schemas["MemoryVersion"];

/** A memory's text, with who wrote it, where and when. */
export function Version(props: { version: MemoryVersion; verb: string; onLeave?(): void }) {
  const { version, verb, onLeave } = props;
  return (
    <div>
      <p dir="auto" className={styles.text}>
        {version.text}
      </p>
      <p className={shared.meta}>
        {verb} by <Author of={version} />
        {version.session_id && (
          <>
            {" in "}
            <Link href={`/t/${version.session_id}`} onClick={onLeave}>
              <bdi>{version.session_title || "a chat"}</bdi>
            </Link>
          </>
        )}
        {" · "}
        <Time value={version.updated_at} format="ago" />
      </p>
    </div>
  );
}

function verbOf(version: MemoryVersion, before?: MemoryVersion): string {
  if (version.removed) return "Removed";
  if (!before) return "Added";
  return before.removed ? "Brought back" : "Changed";
}

export function History({
  memory,
  canWrite,
  onClose,
}: {
  memory: Memory;
  canWrite: boolean;
  onClose(): void;
}) {
  const history = useQuery(historyQuery(memory.id));
  const current = { ...memory, ...history.data?.[0] };
  const restoring = useChange(["memories"], (text: string) => setText(current, text), onClose);
  const differs = (version: MemoryVersion) =>
    !version.removed && (current.removed || version.text !== current.text);
  return (
    <Dialog title="History" description="Newest first." size="wide" onClose={onClose}>
      <Stack>
        <Loaded query={history}>
          {(versions) => (
            // biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard
            <ol aria-label="Versions" tabIndex={0} className={shared.list}>
              {versions.map((version, at) => (
                <li key={version.version} className={styles.version}>
                  <Version version={version} verb={verbOf(version, versions[at + 1])} onLeave={onClose} />
                  {canWrite && differs(version) && (
                    <Button
                      size="small"
                      busy={restoring.isPending}
                      onClick={() => restoring.mutate(version.text)}
                    >
                      Restore
                    </Button>
                  )}
                </li>
              ))}
            </ol>
          )}
        </Loaded>
        <FormError error={restoring.error} />
      </Stack>
    </Dialog>
  );
}
