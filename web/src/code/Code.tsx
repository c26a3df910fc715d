import { useDeferredValue, useMemo } from "react";
import { cx } from "@/lib/cx";
import { useLoaded } from "@/lib/useLoaded";
import styles from "./Code.module.css";
import { HIGHLIGHTERS } from "./highlighters";
import { languageNamed } from "./languages";

/** Beyond this, colours cost more time and DOM nodes than they are worth. */
const MAX_HIGHLIGHTED_CHARS = 30_000;

interface CodeProps {
  source: string;
  /** A language's name or a file's extension. */
  language?: string;
  className?: string;
}

/** Source text that scrolls in its own box. It shows at once, and takes colour when its grammar arrives. */
export function Code({ source, language = "", className }: CodeProps) {
  const known = source.length <= MAX_HIGHLIGHTED_CHARS ? languageNamed(language) : undefined;
  const { value: highlight } = useLoaded(known && HIGHLIGHTERS[known]);
  const shown = useDeferredValue(source);
  const html = useMemo(() => highlight?.(shown), [highlight, shown]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard
    <pre tabIndex={0} className={cx(styles.code, className)}>
      {html === undefined ? (
        <code>{source}</code>
      ) : (
        // biome-ignore lint/security/noDangerouslySetInnerHtml: the highlighter escapes the source
        <code dangerouslySetInnerHTML={{ __html: html }} />
      )}
    </pre>
  );
}
