import { useQuery } from "@tanstack/react-query";
import { Download, File, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { api, queryClient, unwrap } from "@/api";
import { printable } from "@/features/files/paths";
import { encodeText } from "@/features/files/text";
import { useEdits } from "@/features/scopes/edits";
import { Orphaned } from "@/features/scopes/unsaved";
import { formatBytes } from "@/lib/format";
import { attempt } from "@/shell";
import { Card, confirm, EmptyState, IconButton, IconLink, Stack } from "@/ui";
import { Loaded } from "@/ui/forms";
import { contentUrl, fileQuery, hrefOf, MAIN_FILE, remember, type Skill, writeFile } from "./queries";
import styles from "./skills.module.css";
import { FileHeader, TextFile } from "./TextFile";

const MAX_TEXT_BYTES = 2_000_000;
const PICTURE = /\.(png|jpe?g|gif|webp|avif)$/i;

interface FileViewProps {
  skill: Skill;
  path: string;
  canWrite: boolean;
}

/** One file of a skill, shown as its kind allows. */
export function FileView(props: FileViewProps) {
  const { skill, path, canWrite } = props;
  const { id, version } = skill;
  const bytes = skill.files.find((file) => file.path === path)?.bytes;
  const actions = <FileActions {...props} />;

  if (path === MAIN_FILE) {
    const save = async (content: string) => {
      const body = { content, version };
      remember(await unwrap(api.PATCH("/api/v1/skills/{id}", { params: { path: { id } }, body })));
    };
    return <TextFile {...{ skill, path, canWrite, actions, save }} text={skill.content} />;
  }
  if (bytes === undefined) {
    return (
      <Stack>
        <EmptyState icon={File} title="There is no such file">
          It may have been removed.
        </EmptyState>
        <Orphaned id={id} field={path} />
      </Stack>
    );
  }
  const opaque = (
    <Stack gap={8}>
      <FileHeader path={path}>{actions}</FileHeader>
      <Card className={styles.opaque}>
        {PICTURE.test(path) ? (
          <img src={contentUrl(id, { path, version: String(version) })} alt={printable(path)} />
        ) : (
          <EmptyState icon={File} title="This file cannot be shown">
            It has {formatBytes(bytes)}. Download it to open it.
          </EmptyState>
        )}
      </Card>
      <Orphaned id={id} field={path} />
    </Stack>
  );
  if (PICTURE.test(path) || bytes > MAX_TEXT_BYTES) return opaque;
  return <Fetched {...props} actions={actions} opaque={opaque} />;
}

function Fetched({ opaque, ...props }: FileViewProps & { actions: ReactNode; opaque: ReactNode }) {
  const { skill, path } = props;
  return (
    <Loaded query={useQuery(fileQuery(skill, path))}>
      {({ version, content }) => {
        if (!content) return opaque;
        const save = async (text: string) => {
          const saved = await writeFile(
            skill.id,
            version,
            path,
            new Blob([encodeText(text, content.format)]),
          );
          const file = { version: saved.version, content: { ...content, text } };
          queryClient.setQueryData(fileQuery(saved, path).queryKey, file);
          remember(saved);
        };
        return (
          <TextFile {...props} text={content.text} readOnlyReason={content.readOnlyReason} save={save} />
        );
      }}
    </Loaded>
  );
}

function FileActions({ skill: { id }, path, canWrite }: FileViewProps) {
  const [, navigate] = useLocation();
  const [, updateEdits] = useEdits(id);

  async function remove() {
    const question = {
      title: `Delete ${printable(path)}?`,
      message: "This cannot be undone.",
      action: "Delete file",
    };
    if (!(await confirm({ ...question, danger: true }))) return;
    await attempt("The file was not deleted.", async () => {
      const params = { path: { id }, query: { path } };
      const skill = await unwrap(api.DELETE("/api/v1/skills/{id}/content", { params }));
      updateEdits((edits) => edits.filter(({ field }) => field !== path));
      navigate(hrefOf(id), { replace: true });
      remember(skill);
    });
  }

  return (
    <>
      <IconLink href={contentUrl(id, { path, download: "true" })} download icon={Download} label="Download" />
      {canWrite && path !== MAIN_FILE && <IconButton icon={Trash2} label="Delete file" onClick={remove} />}
    </>
  );
}
