import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { useLocation } from "wouter";
import { projectsQuery } from "@/features/projects/queries";
import { canWriteIn } from "@/features/projects/useProject";
import { formatBytes } from "@/lib/format";
import { useStore } from "@/lib/store";
import { Banner, Button, Card, Checkbox, Progress, Row, Select, Stack } from "@/ui";
import { Form } from "@/ui/forms";
import { FileChoice } from "./FileChoice";
import { strayLogs } from "./files";
import styles from "./MoveIn.module.css";
import { hrefOf } from "./queries";
import { type Sending, sendForPreview, sending } from "./sending";

const KINDS = [
  { kind: "chat", label: "Chats" },
  { kind: "cron", label: "Scheduled runs" },
  { kind: "subagent", label: "Subagents" },
] as const;
const ALL_KINDS = KINDS.map(({ kind }) => kind);

export function ImportForm() {
  const [, navigate] = useLocation();
  const projects = useQuery(projectsQuery).data?.filter(canWriteIn) ?? [];
  const [files, setFiles] = useState<File[]>([]);
  const [projectId, setProjectId] = useState("");
  const [kinds, setKinds] = useState(ALL_KINDS);
  const [withSecrets, setWithSecrets] = useState(false);
  const project = projects.find(({ id }) => id === projectId);
  const progress = useStore(sending);

  useEffect(() => {
    if (progress?.state !== "sent") return;
    sending.set(undefined);
    navigate(hrefOf(progress.id));
  }, [progress, navigate]);

  if (progress?.state === "uploading") return <Uploading {...progress} />;
  const send = () => sendForPreview(files, { project_id: project?.id, kinds, with_secrets: withSecrets });
  return (
    <Form onSubmit={send}>
      <FileChoice
        files={files}
        onChange={(next) => {
          sending.set(undefined);
          setFiles(next);
        }}
      />
      {progress?.state === "failed" && <Banner tone="danger">{progress.message}</Banner>}
      {files.length > 0 && (
        <Card>
          <Stack>
            <Select
              label="Where it goes"
              hint={project ? undefined : "Only you will see it."}
              value={project?.id ?? ""}
              onChange={({ target }) => setProjectId(target.value)}
            >
              <option value="">Private</option>
              {projects.map(({ id, name }) => (
                <option key={id} value={id}>
                  {name}
                </option>
              ))}
            </Select>
            {project && (
              <Banner tone="warn">
                Every member of “{project.name}” will be able to read it all: each chat, memory and skill.
              </Banner>
            )}
            <fieldset className={styles.choices}>
              <legend>Conversations</legend>
              <div className={styles.kinds}>
                {KINDS.map(({ kind, label }) => (
                  <Checkbox
                    key={kind}
                    label={label}
                    checked={kinds.includes(kind)}
                    onChange={(isOn) =>
                      setKinds(ALL_KINDS.filter((it) => (it === kind ? isOn : kinds.includes(it))))
                    }
                  />
                ))}
              </div>
            </fieldset>
            <fieldset className={styles.choices}>
              <legend>Keys</legend>
              <Checkbox
                label="Bring the keys of models and MCP servers"
                checked={withSecrets}
                onChange={setWithSecrets}
              />
            </fieldset>
            <Row gap={12}>
              <Button type="submit" variant="primary" disabled={strayLogs(files).length > 0}>
                Upload and preview
              </Button>
              <span className={styles.muted}>Nothing changes until you have seen what would come.</span>
            </Row>
          </Stack>
        </Card>
      )}
    </Form>
  );
}

function Uploading({ name, sent, size, cancel }: Extract<Sending, { state: "uploading" }>) {
  return (
    <Card>
      <Stack gap={12}>
        <b role="status" className="truncate">
          Uploading {name}
        </b>
        <Progress label="Uploaded" value={size > 0 ? sent / size : 0} />
        <Row className={styles.apart}>
          <span className={styles.muted}>
            {formatBytes(sent)} of {formatBytes(size)}. Keep this tab open.
          </span>
          <Button onClick={cancel}>Cancel</Button>
        </Row>
      </Stack>
    </Card>
  );
}
