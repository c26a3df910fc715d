import { type ReactNode, useMemo, useState } from "react";
import { formatCount } from "@/lib/format";
import { Chip, CopyButton } from "@/ui";
import { CodeFrame, UnfoldButton } from "./CodeFrame";
import styles from "./CommandOutput.module.css";
import { terminalLines } from "./terminalText";

const EDGE_LINES = 20;

interface CommandOutputProps {
  output: string;
  command?: string;
  exitCode?: number | null;
  /** Shows only the last so many lines, for a command that is running or has failed. */
  tail?: number;
  actions?: ReactNode;
}

/** What a command or tool printed. A long text shows its first and last lines until it is unfolded. */
export function CommandOutput({ output, command, exitCode, tail, actions }: CommandOutputProps) {
  const [isWhole, setIsWhole] = useState(false);
  const lines = useMemo(() => terminalLines(output), [output]);
  const [first, last] = tail === undefined ? [EDGE_LINES, EDGE_LINES] : [0, tail];
  const isFolded = !isWhole && lines.length > first + last + 1;
  const top = (isFolded ? lines.slice(0, first) : lines).join("\n");

  return (
    <CodeFrame
      title="Output"
      actions={
        <>
          {exitCode ? <Chip tone="danger">Exit {exitCode}</Chip> : null}
          {actions}
          {lines.length > 0 && <CopyButton text={lines.join("\n")} label="Copy output" size="small" />}
        </>
      }
    >
      {command && <pre className={styles.command}>{command}</pre>}
      {lines.length === 0 && <p className={styles.empty}>No output</p>}
      {top && <pre className={styles.output}>{top}</pre>}
      {isFolded && (
        <>
          <UnfoldButton onClick={() => setIsWhole(true)}>
            Show all {formatCount(lines.length, "line")}
          </UnfoldButton>
          <pre className={styles.output}>{lines.slice(lines.length - last).join("\n")}</pre>
        </>
      )}
    </CodeFrame>
  );
}
