import { type ReactNode, useCallback, useState } from "react";
import { fieldError } from "@/api";
import { useWantedLine } from "@/code/useWantedLine";
import { printable, resolveLink } from "@/features/files/paths";
import { Clashes } from "@/features/scopes/Clashes";
import { EditorField } from "@/features/scopes/EditorField";
import { Orphaned, SaveBar } from "@/features/scopes/unsaved";
import { useEditing } from "@/features/scopes/useEditing";
import type { ResolvePath } from "@/markdown/links";
import { Markdown } from "@/markdown/Markdown";
import { Banner, Card, Row, Segmented, Stack } from "@/ui";
import { Form, FormError } from "@/ui/forms";
import { bodyOf } from "./document";
import { contentUrl, hrefOf, MAIN_FILE, type Skill } from "./queries";
import styles from "./skills.module.css";

/** The editor draws only the lines in view, but a preview draws everything. */
const MAX_MARKDOWN_CHARS = 200_000;

export function FileHeader({ path, children }: { path: string; children: ReactNode }) {
  return (
    <Row gap={4} className={styles.header}>
      <h2 className="truncate">{printable(path)}</h2>
      {children}
    </Row>
  );
}

interface TextFileProps {
  skill: Skill;
  path: string;
  text: string;
  canWrite: boolean;
  /** Why even someone who may change the skill cannot edit this file here. */
  readOnlyReason?: string;
  actions: ReactNode;
  save(text: string): Promise<void>;
}

export function TextFile({
  skill,
  path,
  text: stored,
  canWrite,
  readOnlyReason,
  actions,
  save,
}: TextFileProps) {
  const editing = useEditing({
    id: skill.id,
    subject: "skills",
    stored: { [path]: stored },
    send: (changes) => save(changes[path] ?? stored),
  });
  const isEditable = canWrite && !readOnlyReason;
  const text = (isEditable ? editing.values[path] : undefined) ?? stored;
  const isMarkdown = /\.(md|markdown)$/i.test(path) && text.length <= MAX_MARKDOWN_CHARS;
  const line = useWantedLine();
  const [view, setView] = useState<"preview" | "source">(
    line || editing.isUnsaved || !text ? "source" : "preview",
  );
  const isPreviewing = isMarkdown && view === "preview";
  const views = [
    { value: "preview", label: "Preview" },
    { value: "source", label: isEditable ? "Edit" : "Source" },
  ] as const;
  const name = printable(path);
  // The name is in the front matter too.
  const complaint = fieldError(editing.error, "content") ?? fieldError(editing.error, "name");

  return (
    <Form onSubmit={() => isEditable && editing.isUnsaved && editing.save()}>
      <Stack gap={8}>
        <FileHeader path={path}>
          {isMarkdown && (
            <Segmented label="View" options={views} value={view} onChange={(next) => setView(next)} />
          )}
          {actions}
        </FileHeader>
        {canWrite && readOnlyReason && <Banner title="This file is read-only.">{readOnlyReason}</Banner>}
        {!isEditable && <Orphaned id={skill.id} field={path} />}
        {isPreviewing ? (
          <Preview id={skill.id} path={path} text={path === MAIN_FILE ? bodyOf(text) : text} />
        ) : (
          <EditorField
            label={`Contents of ${name}`}
            path={path}
            value={text}
            line={line}
            readOnly={!isEditable}
            error={complaint}
            className={styles.editor}
            onChange={(typed) => editing.change({ [path]: typed })}
          />
        )}
      </Stack>
      {isEditable && (editing.isUnsaved || !isPreviewing) && (
        <SaveBar editing={editing}>
          <Clashes
            editing={editing}
            name={name}
            describe={(_, value) => ({ label: name, text: String(value) })}
          />
          <FormError error={editing.error} fields={isPreviewing ? [] : ["content", "name"]} />
        </SaveBar>
      )}
    </Form>
  );
}

/** Its relative links and pictures lead to the skill's other files. */
function Preview({ id, path, text }: { id: string; path: string; text: string }) {
  const resolvePath = useCallback<ResolvePath>(
    (link, use) => {
      const target = resolveLink(path, link);
      if (!target) return undefined;
      return use === "image" ? contentUrl(id, { path: target }) : hrefOf(id, target);
    },
    [id, path],
  );
  return (
    <Card className={styles.document}>
      {text.trim() ? (
        <Markdown text={text} breaks={false} resolvePath={resolvePath} />
      ) : (
        "Nothing is written here yet."
      )}
    </Card>
  );
}
