import { type CSSProperties, type ReactNode, useMemo, useState } from "react";
import { cx } from "@/lib/cx";
import { formatCount } from "@/lib/format";
import { CopyButton } from "@/ui";
import { CodeBlock } from "./CodeBlock";
import { CodeFrame, UnfoldButton } from "./CodeFrame";
import styles from "./DiffView.module.css";
import { type DiffLine, type FileDiff, parseDiff } from "./diff";

const FIRST_LINES = 60;
const SIGNS = { added: "+", removed: "−", same: "", note: "" };

/** A unified diff of one or more files, with line numbers and the changed words marked. */
export function DiffView({ diff }: { diff: string }) {
  const files = useMemo(() => parseDiff(diff), [diff]);
  if (files.length === 0) return <CodeBlock source={diff} language="diff" />;
  return (
    <div className={styles.files}>
      {files.map((file, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the files never reorder, and a path may repeat
        <FileView key={index} file={file} copied={index === 0 ? diff : undefined} />
      ))}
    </div>
  );
}

export function DiffStat({ added, removed }: Pick<FileDiff, "added" | "removed">) {
  return (
    <span className={styles.stat}>
      <span className={styles.plus}>+{added}</span> <span className={styles.minus}>−{removed}</span>
    </span>
  );
}

function FileView({ file, copied }: { file: FileDiff; copied?: string }) {
  const [isWhole, setIsWhole] = useState(false);
  const lines = isWhole ? file.lines : file.lines.slice(0, FIRST_LINES);
  return (
    <CodeFrame
      title={file.path || "Changes"}
      actions={
        <>
          <DiffStat added={file.added} removed={file.removed} />
          {copied && <CopyButton text={copied} label="Copy diff" size="small" />}
        </>
      }
    >
      <DiffLines lines={lines}>
        {lines.map((line, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: the lines never reorder
          <LineView key={index} {...line} />
        ))}
      </DiffLines>
      {lines.length < file.lines.length && (
        <UnfoldButton onClick={() => setIsWhole(true)}>
          Show {formatCount(file.lines.length - lines.length, "more line")}
        </UnfoldButton>
      )}
    </CodeFrame>
  );
}

/** Goes around `LineView`s, and gives their numbers room. */
export function DiffLines({ lines, children }: { lines: DiffLine[]; children: ReactNode }) {
  const highest = lines.reduce((most, line) => Math.max(most, line.oldNumber ?? 0, line.newNumber ?? 0), 0);
  return (
    <div className={styles.lines} style={{ "--digits": String(highest).length } as CSSProperties}>
      {children}
    </div>
  );
}

/** The numbers and the sign are drawn by CSS, which keeps them out of copied text and of the DOM. */
export function LineView(props: DiffLine & { children?: ReactNode }) {
  const { kind, text, oldNumber, newNumber, changed = [], children } = props;
  const Text = kind === "added" ? "ins" : kind === "removed" ? "del" : "span";
  return (
    <div className={cx(styles.line, styles[kind])} data-old={oldNumber} data-new={newNumber}>
      <Text className={styles.text} data-sign={SIGNS[kind]}>
        {changed.flatMap(([start, end], index) => [
          text.slice(changed[index - 1]?.[1], start),
          <mark key={start}>{text.slice(start, end)}</mark>,
        ])}
        {text.slice(changed.at(-1)?.[1])}
      </Text>
      {children}
    </div>
  );
}
