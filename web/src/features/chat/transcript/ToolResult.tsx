import type { ReactNode } from "react";
import { Link } from "wouter";
import { CodeBlock } from "@/code/CodeBlock";
import { CommandOutput } from "@/code/CommandOutput";
import { Markdown } from "@/markdown/Markdown";
import { chatsFound, pagesFound, pagesRead } from "./findings";
import type { Call } from "./rows";
import styles from "./Steps.module.css";
import { argumentsOf, describe } from "./tools";

/** Beyond this, Markdown makes too many elements. */
const MAX_PROSE_CHARS = 60_000;
const ANSWER_IN_MARKDOWN = ["web_extract", "vision_analyze", "delegate_task", "skill_view"];

/** A tool's result in the form that suits it. What is not recognised is shown as plain output. */
export function ToolResult({ step, output }: { step: Call; output: string }) {
  const { name, call, result } = step;
  const { code, question, content, old_text, file_path } = argumentsOf(step);
  const { subject } = describe(step);
  const plain = <CommandOutput output={output} command={name === "terminal" && call ? subject : undefined} />;
  if (name === "execute_code" && typeof code === "string")
    return (
      <>
        <CodeBlock source={code} language="python" />
        {(output || !result?.attachments.length) && plain}
      </>
    );
  if (result?.tool?.outcome !== "succeeded") return plain;

  const pages = name === "web_search" ? pagesFound(output) : [];
  const chats = name === "session_search" ? chatsFound(output) : [];
  if (pages.length + chats.length > 0)
    return (
      <Panel>
        {pages.map(({ title, url, snippet }) => (
          <p key={url}>
            <a href={url} target="_blank" rel="noreferrer noopener">
              {title || url}
            </a>{" "}
            <small>{new URL(url).host}</small>
            <br />
            {snippet}
          </p>
        ))}
        {chats.map(({ id, title, snippet }) => (
          <p key={id + snippet}>
            <Link href={`/t/${id}`}>{title || "Untitled chat"}</Link>
            <br />
            {snippet}
          </p>
        ))}
      </Panel>
    );
  if (name === "session_search") return <CommandOutput output={output.replace(/^message_id=\S+ /gm, "")} />;

  const asked = [
    question,
    name === "memory" && typeof old_text === "string" && `Was: ${old_text}`,
    name === "memory" && content,
  ];
  const lead = asked.filter((it) => typeof it === "string" && it).join("\n");
  const isMarkdown = ANSWER_IN_MARKDOWN.includes(name) && !file_path && output.length <= MAX_PROSE_CHARS;
  if (!isMarkdown && !["memory", "clarify", "todo", "skills_list", "skill_manage"].includes(name))
    return plain;
  return (
    <Panel>
      {lead && <p className={styles.said}>{lead}</p>}
      {isMarkdown ? (
        <Markdown text={name === "web_extract" ? pagesRead(output) : output} className={styles.prose} />
      ) : (
        <p>{output}</p>
      )}
    </Panel>
  );
}

function Panel({ children }: { children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll by keyboard
    <div tabIndex={0} className={styles.panel}>
      {children}
    </div>
  );
}
