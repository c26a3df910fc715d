import { useCallback, useState } from "react";
import { Editor } from "@/code/Editor";
import { extensionOf } from "@/code/languages";
import { useWantedLine } from "@/code/useWantedLine";
import { ArtifactPreview } from "@/markdown/Artifact";
import type { ResolvePath } from "@/markdown/links";
import { Markdown } from "@/markdown/Markdown";
import { Banner, Button, Segmented } from "@/ui";
import { FormError } from "@/ui/forms";
import type { Browsing } from "./browsing";
import { ConflictDialog } from "./ConflictDialog";
import styles from "./files.module.css";
import { contentUrl, nameOf, printable, resolveLink, routeOf } from "./paths";
import type { OpenedFile } from "./queries";
import { useEditing } from "./useEditing";

type PreviewKind = "markdown" | "html" | "svg";

/** The editor draws only the lines in view, but a preview draws everything. */
const MAX_MARKDOWN_CHARS = 200_000;

function previewKindOf(path: string, text: string): PreviewKind | undefined {
  const extension = extensionOf(path).toLowerCase();
  if (/^(md|markdown)$/.test(extension)) return text.length > MAX_MARKDOWN_CHARS ? undefined : "markdown";
  if (/^html?$/.test(extension)) return "html";
  return extension === "svg" ? "svg" : undefined;
}

/** A text file, or unsaved changes to what was one. */
export function TextView({ browsing, file }: { browsing: Browsing; file: OpenedFile }) {
  const { workspaceId, place: path, canEdit } = browsing;
  const name = printable(nameOf(path));
  const editing = useEditing(workspaceId, path, file);
  const readOnlyReason = file.kind === "text" && !editing.isUnsaved ? file.readOnlyReason : undefined;
  const isEditable = canEdit && !readOnlyReason;
  const kind = previewKindOf(path, editing.text);
  const line = useWantedLine();
  // The sandbox cannot stop a page's WebRTC or DNS hints, so a page runs only when someone asks.
  const [view, setView] = useState<"preview" | "source">(
    line || kind === "html" || editing.isUnsaved || editing.text === "" ? "source" : "preview",
  );
  const isPreviewing = kind !== undefined && view === "preview";
  const views = [
    { value: "preview", label: "Preview" },
    { value: "source", label: isEditable ? "Edit" : "Source" },
  ] as const;

  return (
    <>
      {canEdit && readOnlyReason && (
        <Banner bar title="This file is read-only.">
          {readOnlyReason}
        </Banner>
      )}
      {canEdit && editing.isOutdated && (
        <Banner
          bar
          tone="warn"
          action={
            <Button size="small" onClick={() => editing.setIsComparing(true)}>
              Review
            </Button>
          }
        >
          This file has changed since you began editing.
        </Banner>
      )}
      {isPreviewing ? (
        <Preview kind={kind} workspaceId={workspaceId} path={path} text={editing.text} />
      ) : (
        <Editor
          label={`Contents of ${name}`}
          path={path}
          value={editing.text}
          line={line}
          readOnly={!isEditable}
          onChange={editing.change}
          onSave={editing.save}
          className={styles.filling}
        />
      )}
      {!editing.isComparing && <FormError error={editing.error} />}
      {(kind || isEditable || editing.isUnsaved) && (
        <div className={styles.editBar}>
          {kind && <Segmented label="View" options={views} value={view} onChange={(next) => setView(next)} />}
          <p role="status" className={kind && styles.wordy}>
            {editing.isUnsaved ? "Unsaved changes" : editing.hasSaved && "Saved"}
          </p>
          {editing.isUnsaved && (
            <Button variant="ghost" onClick={editing.discard}>
              Discard
            </Button>
          )}
          {isEditable && (editing.isUnsaved || !isPreviewing) && (
            <Button
              variant="primary"
              disabled={!editing.isUnsaved}
              busy={editing.isSaving}
              onClick={editing.save}
            >
              Save
            </Button>
          )}
        </div>
      )}
      {editing.isComparing && <ConflictDialog name={name} theirs={file} editing={editing} />}
    </>
  );
}

interface PreviewProps {
  kind: PreviewKind;
  workspaceId: string;
  path: string;
  text: string;
}

/** As an image, an SVG runs no script and loads nothing, so it can be shown unasked. */
const pageShowing = (svg: string) =>
  `<!doctype html><body style="display: grid; place-items: center; height: 100vh; margin: 0">
  <img alt="The picture could not be drawn." style="max-width: 92vw; max-height: 92vh" src="data:image/svg+xml,${encodeURIComponent(svg)}">`;

function Preview({ kind, workspaceId, path, text }: PreviewProps) {
  const resolvePath = useCallback<ResolvePath>(
    (link, use) => {
      const target = resolveLink(path, link);
      if (target === undefined) return undefined;
      return use === "image" ? contentUrl(workspaceId, target) : routeOf(workspaceId, target);
    },
    [workspaceId, path],
  );
  if (kind !== "markdown") {
    const source = kind === "svg" ? pageShowing(text) : text;
    const title = `Preview of ${printable(nameOf(path))}`;
    return <ArtifactPreview kind="html" source={source} title={title} className={styles.filling} />;
  }
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard
    <div tabIndex={0} className={styles.scrolling}>
      <Markdown text={text} breaks={false} resolvePath={resolvePath} className={styles.document} />
    </div>
  );
}
