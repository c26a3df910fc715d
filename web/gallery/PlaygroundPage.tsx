import { useDraft } from "@/lib/drafts";
import { Markdown } from "@/markdown/Markdown";
import { Page } from "@/shell";
import { TextArea } from "@/ui";

export default function PlaygroundPage() {
  const [text, setText] = useDraft("playground");
  const field = (
    <TextArea
      label="Markdown"
      hideLabel
      placeholder="Write Markdown…"
      value={text}
      onChange={(event) => setText(event.target.value)}
    />
  );
  return (
    <Page title="Playground" back="/" footer={field}>
      <Markdown text={text} />
    </Page>
  );
}
