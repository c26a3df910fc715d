import type { ReactNode } from "react";
import { CopyButton } from "@/ui";
import { Code } from "./Code";
import { CodeFrame } from "./CodeFrame";

interface CodeBlockProps {
  source: string;
  language?: string;
  title?: string;
  isGrowing?: boolean;
  actions?: ReactNode;
}

export function CodeBlock({
  source,
  language,
  title = language || "text",
  isGrowing,
  actions,
}: CodeBlockProps) {
  return (
    <CodeFrame
      title={title}
      actions={
        <>
          {actions}
          <CopyButton text={source} label="Copy code" size="small" />
        </>
      }
    >
      <Code source={source} language={language} isGrowing={isGrowing} />
    </CodeFrame>
  );
}
