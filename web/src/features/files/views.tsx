import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { Download, File, FileQuestion, FolderOpen } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { ApiError } from "@/api";
import { formatBytes } from "@/lib/format";
import { Button, ButtonLink, EmptyState } from "@/ui";
import { Loaded } from "@/ui/forms";
import type { Browsing } from "./browsing";
import { useEdit } from "./edits";
import { FileTree } from "./FileTree";
import styles from "./files.module.css";
import { PdfPreview } from "./PdfPreview";
import { contentUrl, downloadUrl, nameOf, printable } from "./paths";
import { fileQuery, folderQuery } from "./queries";
import { TextView } from "./TextView";

function Missing({ go }: Browsing) {
  return (
    <EmptyState
      icon={FileQuestion}
      title="There is nothing here"
      action={<Button onClick={() => go("")}>Show all files</Button>}
    >
      It may have been moved or deleted.
    </EmptyState>
  );
}

interface FolderViewProps {
  browsing: Browsing;
  menuItems(place: string): ReactNode;
  onNewFile(): void;
}

export function FolderView({ browsing, menuItems, onNewFile }: FolderViewProps) {
  const { workspaceId, place, canEdit, go } = browsing;
  const { data, error } = useInfiniteQuery(folderQuery(workspaceId, place));
  if (place && error instanceof ApiError && error.status === 404) return <Missing {...browsing} />;
  if (data?.pages[0]?.items.length === 0) {
    return (
      <EmptyState
        icon={FolderOpen}
        title={place ? "This folder is empty" : "No files yet"}
        action={canEdit && <Button onClick={onNewFile}>New file</Button>}
      >
        {canEdit && "Upload some, or ask the agent to make them."}
      </EmptyState>
    );
  }
  return (
    <div className={styles.scrolling}>
      <FileTree label="Contents" workspaceId={workspaceId} root={place} menuItems={menuItems} onOpen={go} />
    </div>
  );
}

export function FileView({ browsing }: { browsing: Browsing }) {
  const { workspaceId, place: path, go } = browsing;
  const query = useQuery(fileQuery(workspaceId, path));
  const hasEdit = useEdit(workspaceId, path) !== undefined;
  const [brokenImage, setBrokenImage] = useState<string>();
  const file = query.data;

  // A link need not know that it leads to a folder.
  const isReallyFolder = file?.kind === "folder" && !hasEdit && !query.isFetching;
  useEffect(() => {
    if (isReallyFolder) go(`${path}/`, { replace: true });
  }, [isReallyFolder, go, path]);

  if (!file || (file.kind === "folder" && !hasEdit)) {
    return (
      <div className={styles.padded}>
        <Loaded query={query}>{() => null}</Loaded>
      </div>
    );
  }
  if (file.kind === "text" || hasEdit) return <TextView browsing={browsing} file={file} />;
  if (file.etag === undefined) return <Missing {...browsing} />;

  const url = contentUrl(workspaceId, path, { version: file.etag });
  const download = (
    <EmptyState
      icon={File}
      title={file.kind === "large" ? "This file is too large to show" : "This file cannot be shown"}
      action={
        <ButtonLink href={downloadUrl(workspaceId, path)} download variant="primary" icon={Download}>
          Download
        </ButtonLink>
      }
    >
      {file.bytes && formatBytes(file.bytes)}
    </EmptyState>
  );
  if (file.kind === "pdf") return <PdfPreview key={url} url={url} fallback={download} />;
  if (file.kind !== "image" || brokenImage === url) return download;
  return (
    <div className={styles.picture}>
      <img src={url} alt={printable(nameOf(path))} onError={() => setBrokenImage(url)} />
    </div>
  );
}
