import { PanelRight, Play } from "lucide-react";
import { useEffect, useState } from "react";
import { useSearchParams } from "wouter";
import { Markdown } from "@/markdown/Markdown";
import { Page, SidePanel } from "@/shell";
import { EmptyState, IconButton } from "@/ui";
import sample from "./sample.md?raw";

const CHARS_PER_FRAME = 4;

export default function MarkdownPage() {
  const [query, setQuery] = useSearchParams();
  const [length, setLength] = useState(sample.length);
  const streaming = length < sample.length;

  useEffect(() => {
    if (length >= sample.length) return;
    const frame = requestAnimationFrame(() => setLength(length + CHARS_PER_FRAME));
    return () => cancelAnimationFrame(frame);
  }, [length]);

  return (
    <Page
      title="Markdown"
      actions={
        <>
          <IconButton icon={Play} label="Stream it" onClick={() => setLength(0)} />
          <IconButton icon={PanelRight} label="Show files" onClick={() => setQuery({ panel: "files" })} />
        </>
      }
      panel={
        query.has("panel") && (
          <SidePanel title="Files" onClose={() => setQuery({})}>
            <EmptyState title="No files yet">Files that the agent writes appear here.</EmptyState>
          </SidePanel>
        )
      }
    >
      <Markdown text={sample.slice(0, length)} streaming={streaming} />
    </Page>
  );
}
