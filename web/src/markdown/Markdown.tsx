import { memo, useMemo, useState } from "react";
import { cx } from "@/lib/cx";
import { type Block, createSplitter } from "./blocks";
import { renderNodes } from "./elements";
import { type ResolvePath, ResolvePathContext } from "./links";
import styles from "./Markdown.module.css";
import { parseBlock } from "./parse";

interface MarkdownProps {
  text: string;
  /** Whether more text is coming. The last block is then treated as unfinished. */
  streaming?: boolean;
  /** Shows a single line break as one, as a chat should. A Markdown file sets this to false. */
  breaks?: boolean;
  /** Gives relative links and images an address. Without it they stay text. Keep it stable. */
  resolvePath?: ResolvePath;
  className?: string;
}

/** Untrusted Markdown as React elements, never as HTML. Only the blocks that change are drawn again. */
export const Markdown = memo(
  ({ text, streaming = false, breaks = true, resolvePath, className }: MarkdownProps) => {
    const [split] = useState(createSplitter);
    const blocks = useMemo(() => split(text), [split, text]);
    return (
      <div className={cx(styles.markdown, className)}>
        <ResolvePathContext value={resolvePath}>
          {blocks.map((block) => (
            <BlockView
              key={block.line}
              {...block}
              breaks={breaks}
              unfinished={streaming && block === blocks.at(-1)}
            />
          ))}
        </ResolvePathContext>
      </div>
    );
  },
);

const BlockView = memo((props: Block & { breaks: boolean; unfinished: boolean }) => {
  const { source, references, unfinished, outlineLevel, breaks } = props;
  return renderNodes(parseBlock(source, references, unfinished), { outlineLevel, breaks });
});
