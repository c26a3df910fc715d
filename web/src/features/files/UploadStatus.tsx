import { X } from "lucide-react";
import { formatCount } from "@/lib/format";
import { useStore } from "@/lib/store";
import { Banner, Button, Dialog, IconButton, Progress } from "@/ui";
import styles from "./files.module.css";
import { nameOf, printable } from "./paths";
import { type Batch, batches } from "./uploads";

const MAX_LISTED = 5;

function FirstFew({ lines }: { lines: string[] }) {
  return (
    <ul className={styles.lines}>
      {lines.slice(0, MAX_LISTED).map((line) => (
        <li key={line}>{printable(line)}</li>
      ))}
      {lines.length > MAX_LISTED && <li>and {lines.length - MAX_LISTED} more</li>}
    </ul>
  );
}

export function UploadStatus({ workspaceId }: { workspaceId: string }) {
  return useStore(batches).map(
    (batch) => batch.workspaceId === workspaceId && <BatchStatus key={batch.id} batch={batch} />,
  );
}

function BatchStatus({ batch }: { batch: Batch }) {
  if (batch.stage === "asking") return <ReplaceDialog {...batch} />;
  if (batch.stage === "failed") {
    const retry = batch.retry && (
      <Button size="small" onClick={batch.retry}>
        Retry
      </Button>
    );
    return (
      <Banner bar tone="danger" title="Not everything was uploaded." action={retry} onDismiss={batch.cancel}>
        <FirstFew lines={batch.reasons} />
      </Banner>
    );
  }
  const sending = batch.stage === "sending" ? batch : undefined;
  return (
    <div className={styles.upload}>
      <div>
        <p>
          <span className="truncate">
            {sending ? `Uploading ${printable(sending.name)}` : "Preparing the upload"}
          </span>
          {sending && sending.count > 1 && `${sending.number} of ${sending.count}`}
        </p>
        <Progress label="Upload" value={sending?.fraction ?? 0} />
      </div>
      <IconButton icon={X} label="Cancel upload" onClick={batch.cancel} />
    </div>
  );
}

function ReplaceDialog({ existing, hasOthers, answer }: Extract<Batch, { stage: "asking" }>) {
  const isOne = existing.length === 1;
  return (
    <Dialog
      role="alertdialog"
      title={`Replace ${isOne ? printable(nameOf(existing[0] ?? "")) : formatCount(existing.length, "file")}?`}
      description={`${isOne ? "It is" : "They are"} in the workspace already. Replacing cannot be undone.`}
      onClose={() => answer("cancel")}
      actions={
        <>
          <Button onClick={() => answer("cancel")}>Cancel</Button>
          {hasOthers && <Button onClick={() => answer("skip")}>Skip</Button>}
          <Button variant="danger" onClick={() => answer("replace")}>
            Replace
          </Button>
        </>
      }
    >
      {!isOne && <FirstFew lines={existing} />}
    </Dialog>
  );
}
