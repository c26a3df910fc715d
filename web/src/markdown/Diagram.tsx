import { Code as CodeIcon } from "lucide-react";
import { useEffect, useState } from "react";
import { Code } from "@/code/Code";
import { CodeFrame } from "@/code/CodeFrame";
import { useIsDark } from "@/lib/theme";
import { CopyButton, IconButton } from "@/ui";
import type { Drawing } from "./drawDiagram";
import styles from "./Markdown.module.css";

/** A wide diagram shrinks to this share of its size, and then scrolls. */
const MIN_SCALE = 0.7;

/** A Mermaid diagram. Its source shows until it is drawn, and stays if it cannot be. */
export function Diagram({ source }: { source: string }) {
  const isDark = useIsDark();
  const [drawing, setDrawing] = useState<Drawing | "failed">();
  const [showsSource, setShowsSource] = useState(false);

  useEffect(() => {
    let isWanted = true;
    import("./drawDiagram")
      .then(({ drawDiagram }) => drawDiagram(source, isDark))
      .catch(() => "failed" as const)
      .then((result) => isWanted && setDrawing(result));
    return () => {
      isWanted = false;
    };
  }, [source, isDark]);

  const picture = drawing === "failed" ? undefined : drawing;
  return (
    <CodeFrame
      title={drawing === "failed" ? "This diagram could not be drawn" : "mermaid"}
      actions={
        <>
          {picture && (
            <IconButton
              icon={CodeIcon}
              label="Show source"
              size="small"
              aria-pressed={showsSource}
              onClick={() => setShowsSource(!showsSource)}
            />
          )}
          <CopyButton text={source} label="Copy code" size="small" />
        </>
      }
    >
      {picture && !showsSource ? (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard
        <div tabIndex={0} className={styles.diagram}>
          <img
            src={picture.url}
            alt="Diagram"
            width={picture.width}
            height={picture.height}
            style={{ minWidth: picture.width * MIN_SCALE }}
          />
        </div>
      ) : (
        <Code source={source} />
      )}
    </CodeFrame>
  );
}
