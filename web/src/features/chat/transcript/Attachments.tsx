import { File } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "@/api";
import { cx } from "@/lib/cx";
import { formatBytes } from "@/lib/format";
import { appUrl } from "@/lib/urls";
import { isPicture } from "../composer/tray";
import { useChat } from "../context";
import styles from "./Request.module.css";

interface AttachmentsProps {
  attachments: Schemas["Attachment"][];
  /** A tool made them, so they are shown large and uncropped. */
  arePlots?: boolean;
}

export function Attachments({ attachments, arePlots }: AttachmentsProps) {
  if (attachments.length === 0) return null;
  return (
    <div className={cx(styles.attachments, arePlots && styles.plots)}>
      {attachments.map((attachment) => (
        <Attachment key={attachment.id} {...attachment} />
      ))}
    </div>
  );
}

/** A picture opens in a tab of its own. Anything else, SVG and HTML included, is only ever saved. */
function Attachment({ id, name, media_type, bytes }: Schemas["Attachment"]) {
  const url = appUrl(`api/v1/sessions/${useChat().chat.id}/attachments/${id}`);
  const [isBroken, setIsBroken] = useState(false);
  if (isPicture(media_type) && !isBroken) {
    return (
      <a href={url} target="_blank" rel="noreferrer" className={styles.picture}>
        <img src={url} alt={name} loading="lazy" onError={() => setIsBroken(true)} />
      </a>
    );
  }
  return (
    <a href={`${url}?download=true`} download={name} className={styles.file}>
      <File />
      <bdi className="truncate">{name}</bdi> <small>{formatBytes(bytes)}</small>
    </a>
  );
}
