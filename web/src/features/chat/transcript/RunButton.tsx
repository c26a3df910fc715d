import { Play } from "lucide-react";
import { useState } from "react";
import { api, type Schemas } from "@/api";
import { newId } from "@/lib/ids";
import { attempt } from "@/shell";
import { Button } from "@/ui";
import { useChat } from "../context";

function callFor(language: string, source: string): [Schemas["Toolset"], Schemas["NewCall"]] | undefined {
  if (/^(python3?|py)$/.test(language))
    return ["code", { name: "execute_code", arguments: { code: source } }];
  if (/^(bash|sh|shell)$/.test(language))
    return ["terminal", { name: "terminal", arguments: { command: source } }];
  return undefined;
}

/** Runs a block of a reply in the chat's sandbox, under the same approvals as the agent's own calls. */
export function RunButton({ language, source }: { language: string; source: string }) {
  const { chat, runnable, goTo } = useChat();
  const [isSending, setIsSending] = useState(false);
  const [toolset, body] = callFor(language, source) ?? [];
  if (!toolset || !body || (runnable && !runnable.includes(toolset))) return null;
  const run = async () => {
    setIsSending(true);
    await attempt("The code was not run.", async () => {
      const params = { path: { id: chat.id }, header: { "Idempotency-Key": newId() } };
      await api.POST("/api/v1/sessions/{id}/calls", { params, body });
      await chat.refresh();
      goTo();
    });
    setIsSending(false);
  };
  return (
    <Button variant="ghost" size="small" icon={Play} busy={isSending} onClick={run}>
      Run
    </Button>
  );
}
