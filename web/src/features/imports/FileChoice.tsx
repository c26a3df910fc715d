import { Database, FileArchive, FileText, X } from "lucide-react";
import { useRef, useState } from "react";
import { formatBytes } from "@/lib/format";
import { Banner, Button, IconButton, Stack } from "@/ui";
import { DropZone } from "@/ui/forms";
import { strayLogs, withFiles, withoutLog } from "./files";
import styles from "./MoveIn.module.css";

const iconOf = (name: string) =>
  /\.db(-wal)?$/.test(name) ? Database : name.endsWith(".zip") ? FileArchive : FileText;

/** Where files are dropped or chosen, with those that have been. */
export function FileChoice({ files, onChange }: { files: File[]; onChange(files: File[]): void }) {
  const input = useRef<HTMLInputElement>(null);
  const [folder, setFolder] = useState<string>();
  const [lacking] = withoutLog(files);
  const [stray] = strayLogs(files);

  function onDrop(transfer: DataTransfer) {
    const entries = [...transfer.items].map((item) => item.webkitGetAsEntry());
    const folders = entries.flatMap((entry) => (entry?.isDirectory ? entry.name : []));
    const dropped = [...transfer.files].filter(({ name }) => !folders.includes(name));
    setFolder(folders[0]);
    onChange(withFiles(files, dropped));
  }

  return (
    <Stack gap={12}>
      <DropZone title="Drop your Hermes files here" onDrop={onDrop}>
        <p>
          A zipped <code>.hermes</code> folder brings everything. Or take <code>state.db</code> with its{" "}
          <code>-wal</code> file, a file from <code>hermes sessions export</code>, a chat's JSON from
          hermes-webui, or <code>minions.db</code>.
        </p>
        <Button onClick={() => input.current?.click()}>Choose files</Button>
        <input
          ref={input}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            setFolder(undefined);
            onChange(withFiles(files, [...(target.files ?? [])]));
            // Or choosing a file again, after removing it, would not be a change.
            target.value = "";
          }}
        />
      </DropZone>
      {files.length > 0 && (
        <ul aria-label="Chosen files" className={styles.files}>
          {files.map((file) => {
            const Icon = iconOf(file.name);
            return (
              <li key={file.name}>
                <Icon />
                <span className="truncate">{file.name}</span>
                <small>{formatBytes(file.size)}</small>
                <IconButton
                  icon={X}
                  label={`Remove ${file.name}`}
                  size="small"
                  onClick={() => onChange(files.filter((it) => it !== file))}
                />
              </li>
            );
          })}
        </ul>
      )}
      {folder && <Banner tone="warn">“{folder}” is a folder. Zip it first, or use the command below.</Banner>}
      {stray && (
        <Banner tone="warn">
          “{stray.name}” is only a database's log. Add “{stray.name.replace(/-wal$/, "")}” too.
        </Banner>
      )}
      {lacking && (
        <Banner>
          If there is a “{lacking.name}-wal” beside “{lacking.name}”, add it too. Your latest messages are in
          it.
        </Banner>
      )}
    </Stack>
  );
}
