import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, messageOf, unwrap } from "@/api";
import { CodeBlock } from "@/code/CodeBlock";
import { DiffView } from "@/code/DiffView";
import { formatBytes } from "@/lib/format";
import { appUrl } from "@/lib/urls";
import { Banner, Button, ButtonLink } from "@/ui";
import { useChat } from "../context";
import type { Call } from "./rows";
import styles from "./Steps.module.css";
import { ToolResult } from "./ToolResult";
import { describe } from "./tools";
import { isTrouble } from "./wording";

/** More than this would freeze the tab, so it is saved and not shown. */
const MAX_SHOWN_BYTES = 2_000_000;

/** A step, opened: its diff or its output, and on request the rest of it and what the model asked for. */
export default function CallDetail({ step }: { step: Call }) {
  const { chat, resolvePath } = useChat();
  const [showsArguments, setShowsArguments] = useState(false);
  const { name, call, result, liveOutput } = step;
  const path = { id: chat.id, message_id: result?.id ?? "" };
  const whole = useMutation({
    mutationFn: () =>
      unwrap(
        api.GET("/api/v1/sessions/{id}/messages/{message_id}/output", { params: { path }, parseAs: "text" }),
      ),
  });
  const { subject } = describe(step);
  const wholeBytes = whole.isSuccess ? 0 : (result?.tool?.output_bytes ?? 0);
  const isAboutFile =
    ["read_file", "write_file", "patch"].includes(name) && call && result && !isTrouble(step);
  const fileRoute =
    isAboutFile && !subject.startsWith("/") && resolvePath(encodeURIComponent(subject), "link");
  const small = { variant: "ghost", size: "small" } as const;

  return (
    <>
      {result?.tool?.diff ? (
        <DiffView diff={result.tool.diff} />
      ) : (
        <ToolResult step={step} output={whole.data ?? result?.text ?? liveOutput ?? ""} />
      )}
      {whole.error && <Banner tone="danger">{messageOf(whole.error)}</Banner>}
      <div className={styles.more}>
        {wholeBytes > MAX_SHOWN_BYTES && (
          <ButtonLink
            {...small}
            download="output.txt"
            href={appUrl(`api/v1/sessions/${path.id}/messages/${path.message_id}/output`)}
          >
            Download whole output ({formatBytes(wholeBytes)})
          </ButtonLink>
        )}
        {wholeBytes > 0 && wholeBytes <= MAX_SHOWN_BYTES && (
          <Button {...small} busy={whole.isPending} onClick={() => whole.mutate()}>
            Load whole output ({formatBytes(wholeBytes)})
          </Button>
        )}
        {fileRoute && (
          <ButtonLink {...small} href={fileRoute}>
            Open file
          </ButtonLink>
        )}
        {call && !step.isByPerson && (
          <Button
            {...small}
            aria-expanded={showsArguments}
            onClick={() => setShowsArguments(!showsArguments)}
          >
            Arguments
          </Button>
        )}
      </div>
      {showsArguments && call && <CodeBlock source={indented(call.arguments)} language="json" title={name} />}
    </>
  );
}

function indented(json: string): string {
  try {
    return JSON.stringify(JSON.parse(json), null, 2);
  } catch {
    return json;
  }
}
