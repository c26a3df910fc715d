import { Square, SquareCheck } from "lucide-react";
import { type ComponentType, createContext, createElement, Fragment, type ReactNode, use } from "react";
import { CodeBlock } from "@/code/CodeBlock";
import { ArtifactBlock } from "./Artifact";
import { Diagram } from "./Diagram";
import { Formula } from "./Formula";
import { MarkdownImage, MarkdownLink } from "./links";
import styles from "./Markdown.module.css";
import { type Node, textOf } from "./parse";

interface Setting {
  outlineLevel: number;
  breaks: boolean;
}

/** Elements that take no attribute from the source. */
const PLAIN_TAGS = new Set(["blockquote", "em", "s", "strong", "tbody", "thead", "tr", "ul"]);
const ALIGNMENTS = ["left", "center", "right"] as const;

export function renderNodes(nodes: Node[], setting: Setting): ReactNode {
  return nodes.map((node, index) => {
    if (node.token.type === "text") return node.token.content;
    // biome-ignore lint/suspicious/noArrayIndexKey: streamed text only grows at its end
    return <Fragment key={index}>{render(node, setting)}</Fragment>;
  });
}

function render(node: Node, setting: Setting): ReactNode {
  const { token } = node;
  const children = renderNodes(node.children, setting);
  const attribute = (name: string) => String(token.attrGet(name) ?? "");

  switch (token.type) {
    case "paragraph_open":
      return token.hidden ? children : <p dir="auto">{children}</p>;
    case "heading_open": {
      if (textOf(node.children).trim() === "") return null;
      const level = Math.min(6, setting.outlineLevel + (token.level > 0 ? 1 : 0));
      return createElement(`h${level}`, { dir: "auto", "data-size": token.tag }, children);
    }
    case "ordered_list_open":
      return <ol start={Number(attribute("start") || 1)}>{children}</ol>;
    case "list_item_open":
      return token.meta ? <Task done={token.meta.done === true}>{children}</Task> : <li>{children}</li>;
    case "table_open":
      return (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard
        <div tabIndex={0} className={styles.table}>
          <table>{children}</table>
        </div>
      );
    case "th_open":
    case "td_open": {
      const textAlign = ALIGNMENTS.find((side) => attribute("style").endsWith(side));
      const Cell = token.tag === "th" && textOf(node.children).trim() ? "th" : "td";
      return <Cell style={textAlign && { textAlign }}>{children}</Cell>;
    }
    case "link_open":
      return (
        <MarkdownLink href={attribute("href")} isBare={textOf(node.children).trim() === ""}>
          {children}
        </MarkdownLink>
      );
    case "image":
      return <MarkdownImage src={attribute("src")} alt={textOf(node.children)} />;
    case "code_inline":
      return <code className={styles.code}>{token.content}</code>;
    case "fence":
    case "code_block":
      return (
        <Fence
          label={token.info}
          source={token.content.replace(/\n$/, "")}
          isOpen={token.meta?.open === true}
        />
      );
    case "math_inline":
      return <Formula tex={token.content} />;
    case "math_block":
      return <Formula tex={token.content} display />;
    case "softbreak":
      return setting.breaks ? <br /> : " ";
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    default:
      return PLAIN_TAGS.has(token.tag) ? createElement(token.tag, null, children) : children;
  }
}

function Task({ done, children }: { done: boolean; children: ReactNode }) {
  const Box = done ? SquareCheck : Square;
  return (
    <li className={styles.task}>
      <Box role="img" aria-label={done ? "Done" : "To do"} />
      {children}
    </li>
  );
}

/** Draws a further button on each finished block of code. */
export const FenceAction = createContext<ComponentType<{ language: string; source: string }> | null>(null);

function Fence({ label, source, isOpen }: { label: string; source: string; isOpen: boolean }) {
  const language = label.trim().split(/\s/)[0]?.toLowerCase();
  const Action = use(FenceAction);
  if (!isOpen) {
    if (language === "mermaid") return <Diagram source={source} />;
    if (language === "math") return <Formula tex={source} display />;
    if (language === "html" || language === "svg") return <ArtifactBlock kind={language} source={source} />;
  }
  const action = Action && language && !isOpen && <Action language={language} source={source} />;
  return <CodeBlock source={source} language={language} isGrowing={isOpen} actions={action} />;
}
