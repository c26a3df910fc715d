import { memo, useDeferredValue, useMemo } from "react";
import { cx } from "@/lib/cx";
import { useLoaded } from "@/lib/useLoaded";
import styles from "./Code.module.css";
import { HIGHLIGHTERS } from "./highlighters";
import { languageNamed } from "./languages";
import { inPieces } from "./pieces";

/** Beyond this, colours cost more time and DOM nodes than they are worth. */
const MAX_HIGHLIGHTED_CHARS = 30_000;

interface CodeProps {
  source: string;
  /** A language's name or a file's extension. */
  language?: string;
  /** Whether more source is coming. */
  isGrowing?: boolean;
  className?: string;
}

/** Source text that scrolls in its own box. It shows at once, and takes colour when its grammar arrives. */
export function Code({ source, language = "", isGrowing = false, className }: CodeProps) {
  const known = source.length <= MAX_HIGHLIGHTED_CHARS ? languageNamed(language) : undefined;
  const { value: highlight } = useLoaded(known && HIGHLIGHTERS[known]);
  const shown = useDeferredValue(source);
  const isShownGrowing = useDeferredValue(isGrowing);
  const colour = useMemo(() => highlight && inPieces(highlight), [highlight]);
  const pieces = useMemo(() => colour?.(shown, isShownGrowing), [colour, shown, isShownGrowing]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard
    <pre tabIndex={0} className={cx(styles.code, className)}>
      <code>
        {pieces?.map((html, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: streamed text only grows at its end
          <Piece key={index} html={html} />
        )) ?? source}
      </code>
    </pre>
  );
}

const Piece = memo(({ html }: { html: string }) => (
  // biome-ignore lint/security/noDangerouslySetInnerHtml: the highlighter escapes the source
  <span className={styles.piece} dangerouslySetInnerHTML={{ __html: html }} />
));
