import { ChevronRight } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "@/api";
import { DiffView } from "@/code/DiffView";
import { printable } from "@/features/files/paths";
import { formatBytes, formatCount, formatNumber } from "@/lib/format";
import { Button, Chip, Row, Stack } from "@/ui";
import styles from "./plans.module.css";

type FileOp = Schemas["FileOp"];

const FIRST_FILES = 50;
const MAX_OPEN_AT_FIRST = 3;
/** What loses something comes first, so that it is never among the files left out. */
const KINDS = [
  { op: "delete", label: "Deleted", tone: "danger" },
  { op: "overwrite", label: "Overwritten", tone: "warn" },
  { op: "create", label: "Created", tone: "ok" },
] as const;

export function FileOps({ files }: { files: FileOp[] }) {
  const [isWhole, setIsWhole] = useState(false);
  const groups = KINDS.map((kind) => ({ kind, members: files.filter(({ op }) => op === kind.op) }));
  const counts = groups
    .filter(({ members }) => members.length > 0)
    .map(({ kind, members }) => `${formatNumber(members.length)} ${kind.label.toLowerCase()}`);
  const rows = groups.flatMap(({ kind, members }) =>
    members.map((file) => (
      <FileRow
        key={file.path}
        file={file}
        kind={kind}
        startsOpen={kind.op === "overwrite" && members.length <= MAX_OPEN_AT_FIRST}
      />
    )),
  );
  return (
    <Stack gap={8}>
      <Row>
        <h3>Files</h3>
        <p className={styles.muted}>{counts.join(", ")}</p>
      </Row>
      <ul aria-label="Files" className={styles.list}>
        {isWhole ? rows : rows.slice(0, FIRST_FILES)}
      </ul>
      {!isWhole && rows.length > FIRST_FILES && (
        <Button variant="ghost" onClick={() => setIsWhole(true)}>
          Show {formatCount(rows.length - FIRST_FILES, "more file")}
        </Button>
      )}
    </Stack>
  );
}

function FileRow(props: { file: FileOp; kind: (typeof KINDS)[number]; startsOpen: boolean }) {
  const { file, kind, startsOpen } = props;
  const [isOpen, setIsOpen] = useState(startsOpen);
  const line = (
    <>
      <code>{printable(file.path)}</code>
      <small>{formatBytes(file.bytes)}</small>
      <Chip tone={kind.tone}>{kind.label}</Chip>
    </>
  );
  if (!file.diff) return <li className={styles.file}>{line}</li>;
  return (
    <li>
      <button type="button" aria-expanded={isOpen} className={styles.file} onClick={() => setIsOpen(!isOpen)}>
        <ChevronRight />
        {line}
      </button>
      {isOpen && (
        <div className={styles.diff}>
          <DiffView diff={file.diff} />
        </div>
      )}
    </li>
  );
}
