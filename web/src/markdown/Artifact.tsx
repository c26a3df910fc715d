import { Download, Play } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { CodeBlock } from "@/code/CodeBlock";
import { cx } from "@/lib/cx";
import { downloadText } from "@/lib/download";
import { Button, Dialog } from "@/ui";
import styles from "./Artifact.module.css";
import { showInSandbox } from "./sandbox";

interface Artifact {
  kind: "html" | "svg";
  source: string;
}

const SVG_PAGE = `<!doctype html><style>
  body { display: grid; place-items: center; height: 100vh; margin: 0 }
  body > svg { max-width: 92vw; max-height: 92vh }
</style>`;

/** Runs untrusted HTML or SVG in the sandbox. It fills the height that it is given. */
export function ArtifactPreview({
  kind,
  source,
  title,
  className,
}: Artifact & { title: string; className?: string }) {
  const host = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const frame = document.createElement("iframe");
    frame.title = title;
    showInSandbox(frame, kind === "svg" ? SVG_PAGE + source : source);
    host.current?.append(frame);
    return () => frame.remove();
  }, [kind, source, title]);
  return <div ref={host} className={cx(styles.preview, className)} />;
}

/** A fenced artifact. Nothing in it runs until someone asks for the preview. */
export function ArtifactBlock({ kind, source }: Artifact) {
  const [isOpen, setIsOpen] = useState(false);
  const title = `${kind.toUpperCase()} preview`;
  return (
    <>
      <CodeBlock
        source={source}
        language={kind}
        actions={
          <Button variant="ghost" size="small" icon={Play} onClick={() => setIsOpen(true)}>
            Preview
          </Button>
        }
      />
      {isOpen && (
        <Dialog
          title={title}
          description="It runs apart from Stoa and loads nothing from the network."
          size="full"
          onClose={() => setIsOpen(false)}
          actions={
            <Button icon={Download} data-autofocus onClick={() => downloadText(`artifact.${kind}`, source)}>
              Download
            </Button>
          }
        >
          <ArtifactPreview kind={kind} source={source} title={title} className={styles.inDialog} />
        </Dialog>
      )}
    </>
  );
}
